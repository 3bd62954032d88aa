"""The command that finds a user's failure: in their log, in their words, or in a run of their training."""

import re
import shutil
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from torchrepro.cli import options, training
from torchrepro.cli.command_line import words_of
from torchrepro.corpus.spec import Spec
from torchrepro.errors import BadInput, Exit
from torchrepro.runner.settings import DEFAULT_STEPS
from torchrepro.system.console import plain_console, printable, tell
from torchrepro.system.outputs import HTML_COMMENT, check_outputs, signed, write_output


@options.with_option_groups
def diagnose(
    *,
    context: typer.Context,
    log: Annotated[str | None, Argument(metavar="[FILE]", help="A log, words in quotes, or - for stdin.")] = None,
    python: Annotated[
        str | None, Option(metavar="PATH", help="Offer only fixes that work there. A command runs there.")
    ] = None,
    freeze: Annotated[Path | None, Option(metavar="FILE", help="For a log: your versions, as a file of pins.")] = None,
    env: training.Env = None,
    wanted: options.SpecOptions,
    steps: training.Steps = None,
    idle_limit: training.IdleLimit = training.IDLE_LIMIT,
    json: options.Json = None,
    markdown: training.Markdown = None,
    corpus: options.CorpusFolder = None,
) -> None:
    """Find what is wrong, from a log, from words, or by watching your training.

    For a log or words, it exits 1 if nothing matches. For a command, it exits 1 if there is a finding.

    \b
    torchrepro diagnose --python .venv -- python train.py
    torchrepro diagnose train.log --python .venv
    python train.py 2>&1 | torchrepro diagnose
    torchrepro diagnose "frozen layer still changes"
    """
    words = words_of(context)
    for_commands = {"--env": env, "--steps": steps, "--markdown": markdown, "--with": wanted.packages}
    for_commands |= {"--as-of": wanted.as_of, "--python-version": wanted.python_version}
    is_for_command = any(for_commands.values())
    if words and log is None and not (is_for_command or _is_command(words)):
        log, words = words[0], None  # `--` may also guard a log whose name starts with a hyphen.
    if not words:
        for option in (name for name, value in for_commands.items() if value):
            raise BadInput(f"{option} is for a command. Name one after '--': torchrepro diagnose -- python train.py")
        raise typer.Exit(_from_log("-" if log is None else log, python, freeze, json, corpus))
    if log is not None:
        raise BadInput(f"Give a log or a command, and not both: {log!r} stands before '--'.")
    if freeze:
        raise BadInput("--freeze is for a log. A command's versions are those of the Python that it runs.")
    raise typer.Exit(_from_run(words, wanted.spec(env, python), steps, idle_limit, json, markdown, corpus))


def _is_command(words: list[str]) -> bool:
    """One word is a log or a question, unless it is a program or a script."""
    is_script = re.fullmatch(r"((python[\d.]*|bash|sh) +)?\S+\.(py|sh)( +-.*)?", words[0])
    return len(words) > 1 or bool(is_script or shutil.which(words[0]))


def _from_log(log: str, python: str | None, freeze: Path | None, json: str | None, corpus: Path | None) -> Exit:
    from torchrepro.diagnose import matching
    from torchrepro.diagnose.advice import advise
    from torchrepro.diagnose.api_changes import ApiErrorLog
    from torchrepro.diagnose.installed import users_versions
    from torchrepro.diagnose.logs import open_log, pieces
    from torchrepro.report.diagnosis import describe_diagnosis

    check_outputs(json, inputs=[log, freeze])
    if log.endswith(".py") and " " not in log:
        tell(f"{log} is read as a log. To watch it run: torchrepro diagnose -- python {log}")
    cases, versions = options.open_corpus(corpus).cases.values(), users_versions(python, freeze)
    with open_log(log) as stream:
        errors = ApiErrorLog()
        matches = matching.diagnose(errors.watching(pieces(stream, log)), cases, versions)
    diagnosis = advise(matches, versions, errors.changes(versions.versions))
    console = plain_console(stderr=json == "-")
    console.print(printable("\n".join(describe_diagnosis(diagnosis, min(console.width, 110))).strip()))
    write_output(json, diagnosis.to_json())
    return Exit.AS_EXPECTED if diagnosis.matches or diagnosis.api_changes else Exit.CHANGED


def _from_run(
    words: list[str],
    spec: Spec,
    steps: int | None,
    idle_limit: float,
    json: str | None,
    markdown: str | None,
    corpus: Path | None,
) -> Exit:
    from torchrepro.diagnose.observe import observe
    from torchrepro.diagnose.run_summary import summarise
    from torchrepro.report.run_diagnosis import as_markdown, as_text
    from torchrepro.runner.commands import Command

    check_outputs(json, markdown, inputs=words)
    cases, command = options.open_corpus(corpus).cases.values(), Command(words, training.limits(idle_limit))
    with training.environment_for(command, spec, corpus) as environment:
        as_typed = not spec.arguments()
        run = observe(command, environment, steps or DEFAULT_STEPS, as_typed=as_typed, show=training.pass_on)
    summary = summarise(run, cases)
    console = plain_console(stderr="-" in (json, markdown))
    console.print(as_text(summary, min(console.width, 110)))
    write_output(json, summary.to_json())
    write_output(markdown, signed(as_markdown(summary), HTML_COMMENT))
    return summary.exit_code
