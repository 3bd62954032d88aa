"""Commands that run cases and laws."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from torchrepro.cli import options
from torchrepro.corpus.spec import Spec
from torchrepro.errors import BadInput
from torchrepro.system.console import plain_console, tell
from torchrepro.system.outputs import check_outputs, write_output

if TYPE_CHECKING:
    from torchrepro.matrix.plan import Plan

Env = Annotated[str | None, Option(metavar="NAME", help="An environment of ci/matrix.toml, or 'own'.")]


@dataclass(frozen=True)
class Files:
    """Those that a run in one environment writes or reads."""

    json: options.Json = None
    junit: Annotated[str | None, Option(metavar="FILE", help="Write JUnit XML to FILE.")] = None
    trace: Annotated[str | None, Option(metavar="FILE", help="Write what code each cell executed to FILE.")] = None
    changed_since: Annotated[
        Path | None, Option(metavar="TRACE", help="Leave out the cells that no change since that trace can reach.")
    ] = None


@options.with_option_groups
def run(
    *,
    cases: options.Cases = None,
    env: Env = None,
    python: options.Python = None,
    files: Files,
    shared: options.RunOptions,
) -> None:
    """Run cases in one environment: by default the active one if it has torch, else 'latest'.

    \b
    torchrepro run checkpoint_before_lora --env 2023-04
    torchrepro run --python ~/peft/.venv --library peft --fail-on regression
    torchrepro run --with peft==0.21.3 --with transformers==4.57.6
    torchrepro run --python ~/peft/.venv --changed-since main.trace
    """
    _run_in_one(shared.plan(cases), shared.spec(env, python), files, shared)


@options.with_option_groups
def laws(
    *,
    named: Annotated[
        list[str] | None,
        Argument(metavar="[LAW[:SUBJECT]]...", help="All, if none is named.", autocompletion=options.case_ids),
    ] = None,
    env: Env = None,
    python: options.Python = None,
    files: Files,
    shared: options.RunOptions,
) -> None:
    """Check laws on every architecture, adapter, loop and optimizer that one environment has.

    LAW may be a family, and SUBJECT a kind. Both may hold * and ?.

    \b
    torchrepro laws adapter --python ~/peft/.venv
    torchrepro laws '*:causal-llama'
    torchrepro laws --corpus team-cases
    """
    _run_in_one(shared.plan(named, only_laws=True), shared.spec(env, python), files, shared)


def _run_in_one(plan: "Plan", spec: Spec, files: Files, shared: options.RunOptions) -> None:
    from torchrepro.matrix.changes import read_trace
    from torchrepro.matrix.one_environment import run_environment
    from torchrepro.report import junit as xml
    from torchrepro.report.terminal import print_conclusion, print_outcomes, print_surprises

    if files.trace and files.changed_since:
        raise BadInput("--trace does not go with --changed-since: the cells that are left out would not be traced.")
    check_outputs(files.json, files.junit, files.trace, inputs=[files.changed_since])
    earlier = read_trace(files.changed_since) if files.changed_since else None
    results, trace = run_environment(spec, plan, changed_since=earlier, traced=bool(files.trace))
    console = plain_console(stderr="-" in (files.json, files.junit, files.trace))
    print_outcomes(console, results)
    print_surprises(console, results, plan.arguments(spec), details=True)
    code = print_conclusion(console, [results], only_regressions=shared.fail_on == "regression")
    write_output(files.json, results.to_json())
    write_output(files.junit, xml.junit(results))
    if trace:
        write_output(files.trace, trace.to_json())
    raise typer.Exit(code)


@options.with_option_groups
def matrix(
    *,
    cases: options.Cases = None,
    env: options.Envs = None,
    cross: Annotated[list[str] | None, Option(metavar="NAME=V1,V2", help="Try each version. Repeats.")] = None,
    out: options.OutFolder = options.RESULTS_FOLDER,
    record: Annotated[bool, Option("--record", help="Also write these results to ci/results/ and ci/laws/.")] = False,
    all_variants: Annotated[bool, Option("--all-variants", help="Give every variant a row in the grid.")] = False,
    laws: Annotated[Literal["all", "sample", "none"], Option(help="How much of the laws to run.")] = "all",
    shared: options.RunOptions,
) -> None:
    """Run cases and laws in every environment of ci/matrix.toml, or across versions of your choice.

    \b
    torchrepro matrix
    torchrepro matrix --env 2023-04 --env latest
    torchrepro matrix --env latest --shard 2/3
    torchrepro matrix --cross peft=0.21.3,0.22.0 --cross transformers=4.57.6,5.27.1
    """
    from torchrepro.matrix.environments import matrix_environments
    from torchrepro.matrix.many_environments import run_environments
    from torchrepro.matrix.saving import ResultFiles
    from torchrepro.report.junit import junit
    from torchrepro.report.terminal import print_conclusion, print_matrix

    plan = replace(shared.plan(cases, matrix_laws=laws != "none"), record=record)
    if plan.laws and laws == "none":
        raise BadInput("--laws none does not go with the name of a law.")
    if plan.laws and laws == "sample":
        plan = replace(plan, laws=replace(plan.laws, sample=True))
    specs, files = matrix_environments(plan, env or (), cross or (), shared.spec()), ResultFiles(plan, out)
    files.check(specs)
    runs = [files.save(results, junit) for results in run_environments(specs, plan)]
    tell(f"JSON and JUnit XML are in {out}\n")
    console = plain_console()
    print_matrix(console, plan, dict(zip(specs, runs, strict=True)), every_variant=all_variants)
    raise typer.Exit(print_conclusion(console, runs, only_regressions=shared.fail_on == "regression"))
