"""Commands that find what changed."""

import contextlib
import math
import shutil
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from torchrepro.cli import options
from torchrepro.cli.command_line import words_of
from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.spec import Spec
from torchrepro.environments.arguments import read_date, read_requirements
from torchrepro.errors import BadInput
from torchrepro.runner.settings import Limits
from torchrepro.system.console import plain_console, tell
from torchrepro.system.outputs import HTML_COMMENT, check_outputs, signed, write_output
from torchrepro.system.subprocesses import as_arguments, require_runner

if TYPE_CHECKING:
    from torchrepro.bisect.ranges.range import Range
    from torchrepro.bisect.targets import Target

_IDLE_LIMIT, _CPU_LIMIT = 60, 600
_FORMS = "--package with --from and --to; --git with --from and --to; --since and --until; or --old and --new"
UNTESTABLE = 125


@dataclass(frozen=True)
class RangeOptions:
    package: Annotated[str | None, Option(metavar="NAME", help="Search this package's releases.")] = None
    git: Annotated[Path | None, Option(metavar="PATH", help="Search the commits of this checkout.")] = None
    first: Annotated[str | None, Option("--from", metavar="VERSION|REV", help="The older end.")] = None
    last: Annotated[str | None, Option("--to", metavar="VERSION|REV", help="The newer end.")] = None
    since: Annotated[str | None, Option(metavar="DATE", help="Search all packages, from this date.")] = None
    until: Annotated[str | None, Option(metavar="DATE", help="Up to this date, or 'today'.")] = None
    old: Annotated[str | None, Option(metavar="SIDE", help="Pins, a virtualenv or an environment, before.")] = None
    new: Annotated[str | None, Option(metavar="SIDE", help="The same, after the upgrade.")] = None

    def range(self, typed: Spec, corpus: Corpus, *, pre: bool) -> "Range":
        from torchrepro.bisect.ranges import commits, dates, pins, releases
        from torchrepro.environments.sides import read_side

        given, first, last = sum(map(bool, astuple(self))), self.first, self.last
        if given == 3 and first and last and self.package:
            return releases.over_releases(self.package, first, last, typed, pre=pre)
        if given == 3 and first and last and self.git:
            return commits.over_commits(self.git, first, last)
        if given == 2 and (since := read_date("--since", self.since)) and (until := read_date("--until", self.until)):
            return dates.over_dates(since, until)
        if given == 2 and self.old and self.new:
            return pins.over_pins(
                *(read_side(*each, corpus, typed.python) for each in (("--old", self.old), ("--new", self.new)))
            )
        raise BadInput(f"Name one range: {_FORMS}.")


@options.with_option_groups
def bisect(
    *,
    context: typer.Context,
    target: Annotated[str | None, Argument(metavar="[TARGET]", help="CASE[:VARIANT], or a Python script.")] = None,
    ends: RangeOptions,
    wanted: options.SpecOptions,
    pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Judge a command by the last number that it picks.")
    ] = None,
    tolerance: Annotated[str | None, Option(metavar="X|X%", help="How far that number may drift. Default: 0.")] = None,
    scan: Annotated[bool, Option("--scan", help="Test every point, to find a change that was undone.")] = False,
    pre: Annotated[bool, Option("--pre", help="Include pre-releases.")] = False,
    from_source: Annotated[list[str] | None, Option(metavar="NAME", help="Let this be built from source.")] = None,
    repeat: Annotated[int, Option(min=1, metavar="N", help="Repeats of each side of a boundary.")] = 2,
    rerun: Annotated[bool, Option("--rerun", help="Ignore remembered outcomes.")] = False,
    record: Annotated[bool, Option("--record", help="Keep a case's boundaries in ci/boundaries/.")] = False,
    idle_limit: options.IdleLimit = _IDLE_LIMIT,
    cpu_limit: options.CpuLimit = _CPU_LIMIT,
    json: options.Json = None,
    markdown: Annotated[str | None, Option(metavar="FILE", help="Write it as Markdown, or - to print.")] = None,
    corpus: options.CorpusFolder = None,
) -> None:
    """Find the release, or the commit, that changed an outcome.

    \b
    torchrepro bisect checkpoint_before_lora --package peft --from 0.2.0 --to 0.6.2
    torchrepro bisect train.py --with peft --since 2025-01-01 --until today
    torchrepro bisect train.py --old before.txt --new after.txt
    torchrepro bisect --old before.txt --new after.txt -- pytest tests/test_train.py
    torchrepro bisect checkpoint_before_lora --git ~/peft --from v0.3.0 --to v0.4.0
    """
    from torchrepro.bisect.record import record_boundaries
    from torchrepro.bisect.run import Bisection
    from torchrepro.bisect.targets import CaseTarget
    from torchrepro.report.bisection import as_markdown, as_text, default_place

    command, cases = words_of(context), options.open_corpus(corpus)
    check_outputs(json, markdown, inputs=[target, ends.old, ends.new, *(command or ())])
    require_runner()
    sources = tuple(need.name for need in read_requirements(from_source or (), "--from-source"))
    typed = replace(wanted.spec(), from_source=sources)
    limits = Limits(idle_limit, cpu_limit, memory=math.inf)  # A user's script may load a real model.
    others = [
        ("--idle-limit", idle_limit != _IDLE_LIMIT and idle_limit),
        ("--cpu-limit", cpu_limit != _CPU_LIMIT and cpu_limit),
        *(("--corpus", corpus), ("--pattern", pattern), ("--tolerance", tolerance)),
    ]
    with contextlib.closing(_open(target, command, cases, limits, pattern, tolerance)) as opened:
        if record and (ends.git or not isinstance(opened, CaseTarget)):
            raise BadInput("--record is for a case and for releases, not for a law, a script or commits.")
        searched = ends.range(typed, cases, pre=pre)
        summary = Bisection(opened, searched, typed, scan, pre, repeat, rerun, as_arguments(others)).run()
        plain_console(stderr="-" in (json, markdown)).print(f"\n{as_text(summary)}")
        if record and isinstance(opened, CaseTarget):
            record_boundaries(opened, summary.changes)
        write_output(json, summary.to_json())
        write_output(markdown := markdown or str(default_place(summary)), signed(as_markdown(summary), HTML_COMMENT))
    if markdown != "-":
        tell(f"As Markdown: {markdown}")
    raise typer.Exit(summary.exit_code)


def _open(
    target: str | None,
    words: list[str] | None,
    corpus: Corpus,
    limits: Limits,
    pattern: str | None,
    tolerance: str | None,
) -> "Target":
    from torchrepro.bisect.drift import Drift
    from torchrepro.bisect.targets import CommandTarget, open_target
    from torchrepro.runner.commands import Command
    from torchrepro.runner.written_files import WrittenFiles

    if not target and words and len(words) == 1 and not (shutil.which(words[0]) or words[0] == "pytest"):
        target, words = words[0], None  # `--` also still sets a target apart from the options.
    if bool(target) == bool(words):
        raise BadInput("Name one thing to test: a case, a script, or a command after '--'.")
    if tolerance is not None and pattern is None:
        raise BadInput("--tolerance needs --pattern, which picks the number from the command's output.")
    if not words:
        if pattern is not None:
            raise BadInput(f"--pattern reads the output of a command. Write: ... -- python {target}")
        return open_target(target or "", corpus, limits)
    command = Command(words, limits, WrittenFiles())
    command.require_program()
    return CommandTarget(command, None if pattern is None else Drift(pattern, tolerance or "0"))


def probe(
    case: options.OneVariant,
    python: options.Python = None,
    invert: Annotated[bool, Option("--invert", help="Look for a fix: swap 0 and 1.")] = False,
    corpus: options.CorpusFolder = None,
) -> None:
    """For 'git bisect run': exit 0 if ok, 1 on the reported failure, 125 on anything else.

    \b
    git bisect run torchrepro probe checkpoint_before_lora --python .venv --invert
    """
    from torchrepro.bisect.targets import open_cell
    from torchrepro.corpus.outcomes import Kind
    from torchrepro.environments.choose import users_environment

    require_runner()
    target = open_cell(case, options.open_corpus(corpus), Limits())
    outcome = target.run(users_environment(python))
    tell(f"{target.name}: {outcome}")
    if outcome.kind != Kind.OK and not target.is_reported_failure(outcome):
        raise typer.Exit(UNTESTABLE)
    raise typer.Exit(int((outcome.kind != Kind.OK) != invert))
