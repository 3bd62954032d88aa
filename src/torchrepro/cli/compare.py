"""Commands that watch the user's own training."""

from typing import Annotated

import typer
from typer import Option

from torchrepro.cli import options, training
from torchrepro.cli.command_line import words_of
from torchrepro.corpus.outcomes import Kind
from torchrepro.environments.arguments import read_spec
from torchrepro.errors import BadInput, CouldNotRun
from torchrepro.runner.settings import DEFAULT_STEPS
from torchrepro.system.console import plain_console, tell
from torchrepro.system.outputs import HTML_COMMENT, check_outputs, signed, write_output


@options.with_option_groups
def record(
    *,
    context: typer.Context,
    out: Annotated[str, Option(metavar="FILE", help="Where the recording goes, or - for standard output.")],
    env: training.Env = None,
    python: options.Python = None,
    wanted: options.SpecOptions,
    steps: training.Steps = None,
    idle_limit: training.IdleLimit = training.IDLE_LIMIT,
    corpus: options.CorpusFolder = None,
) -> None:
    """Record the first steps of your training, unedited, to compare later or elsewhere.

    \b
    torchrepro record --python .venv --out before.json -- python train.py
    torchrepro record --env latest --out after.json -- torchrun --nproc-per-node 2 train.py
    """
    from torchrepro.compare.record import NO_STEP, record
    from torchrepro.runner.commands import Command

    if not (words := words_of(context)):
        raise BadInput("Name the command to record after '--': torchrepro record --out run.json -- python train.py")
    check_outputs(out, inputs=words)
    spec, command = wanted.spec(env, python), Command(words, training.limits(idle_limit))
    with training.environment_for(command, spec, corpus) as environment:
        recording = record(
            command, environment, steps or DEFAULT_STEPS, as_typed=not spec.arguments(), show=training.pass_on
        ).recording
    outcome, count = recording.outcome, recording.step_count
    if outcome.kind == Kind.OK and not count:
        raise CouldNotRun(NO_STEP)
    write_output(out, recording.to_json())
    recorded = f"{count} step{'s' * (count != 1)} in {'standard output' if out == '-' else out}"
    if outcome.kind != Kind.OK:
        rank = f" on rank {outcome.rank}" * (outcome.rank is not None)
        raise CouldNotRun(f"The command failed{rank}: {outcome}\nThat is recorded, with {recorded}.")
    tell(f"Recorded {recorded}{', and stopped the command' * any(each.stopped for each in recording.processes)}.")


def compare(
    *,
    context: typer.Context,
    old: Annotated[str, Option(metavar="SIDE", help="An environment, a virtualenv, a file of pins or a recording.")],
    new: Annotated[str, Option(metavar="SIDE", help="The same, after the upgrade.")],
    steps: training.Steps = None,
    bisect: Annotated[bool, Option("--bisect", help="Find the release behind each difference.")] = False,
    repeat: Annotated[int, Option(min=1, metavar="N", help="Repeats of each side of a boundary.")] = 2,
    packages: Annotated[
        list[str] | None, Option("--with", metavar="SPEC", help="Also install it on each side that we build.")
    ] = None,
    python_version: Annotated[str | None, Option(metavar="X.Y", help="For files of pins.")] = None,
    disk_limit: Annotated[float, Option(min=0, max=10**6, metavar="GB", help="For the old run's whole tensors.")] = 8,
    idle_limit: training.IdleLimit = training.IDLE_LIMIT,
    json: options.Json = None,
    markdown: training.Markdown = None,
    html: Annotated[str | None, Option(metavar="FILE", help="Write a page that plots both runs.")] = None,
    corpus: options.CorpusFolder = None,
) -> None:
    """Show what an upgrade changes in your training, and which release did it. Exits 1 if anything.

    \b
    torchrepro compare --old 2024-12 --new latest -- python train.py
    torchrepro compare --old main:uv.lock --new uv.lock --bisect -- pytest tests/test_train.py
    torchrepro compare --old before.json --new after.json
    """
    from torchrepro.compare.comparison import Runs
    from torchrepro.compare.sides import read_upgrade
    from torchrepro.diagnose.known_differences import with_known_cases
    from torchrepro.report.comparison import as_markdown, as_text
    from torchrepro.report.comparison_page import as_html
    from torchrepro.runner.commands import Command
    from torchrepro.runner.written_files import WrittenFiles

    words, opened = words_of(context), options.open_corpus(corpus)
    check_outputs(json, markdown, html, inputs=[old, new, *(words or ())])
    command = Command(words, training.limits(idle_limit), WrittenFiles()) if words else None
    typed = read_spec(packages=packages or (), python=python_version)
    upgrade = read_upgrade(old, new, opened, typed, command.packages if command else ())
    steps = upgrade.steps(steps)
    summary = upgrade.compare(Runs(command, steps, disk_limit) if command else None, steps, repeat if bisect else None)
    summary = with_known_cases(summary, opened.cases.values()) if summary.differences else summary
    console = plain_console(stderr="-" in (json, markdown, html))
    console.print(as_text(summary, min(console.width, 110)))
    write_output(json, summary.to_json())
    write_output(markdown, signed(as_markdown(summary), HTML_COMMENT))
    write_output(html, (html and signed(as_html(summary), HTML_COMMENT)) or "")
    raise typer.Exit(summary.exit_code)
