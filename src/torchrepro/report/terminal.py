"""One run's outcomes, and the surprises of any number of runs, for the terminal."""

import shlex
import textwrap
from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.text import Text

from torchrepro.corpus.spec import Spec
from torchrepro.corpus.verdicts import Verdict
from torchrepro.errors import Exit
from torchrepro.matrix.environments import is_for_one_case
from torchrepro.matrix.plan import Plan
from torchrepro.report.grid import LOOKS, describe_versions, print_grid
from torchrepro.report.laws import MOST_CELLS_SHOWN, count_statuses, print_law_counts
from torchrepro.results.runs import Result, Run, exit_code, tally
from torchrepro.system.console import printable, shortened

_MESSAGE_SHOWN, _ALIKE_SHOWN = 110, 400


def print_outcomes(console: Console, run: Run) -> None:
    console.print(printable(f"{run.environment.name}: {describe_versions(run)}"), style="bold")
    run = run.model_copy(update={"results": [result for result in run.results if not result.left_out]})
    if len(run.of_laws().results) > MOST_CELLS_SHOWN:
        _print_each(console, run.of_cases())
        console.print()
        print_law_counts(console, run.of_laws())
    else:
        _print_each(console, run)


def _print_each(console: Console, run: Run) -> None:
    width = max((len(result.variant) for result in run.results), default=0)
    statuses = max((len(result.status) for result in run.results), default=0)
    case = None
    for result in run.results:
        if result.case != case:
            case = result.case
            console.print(
                Text.assemble("\n", (case, "bold"), f" (simulated: {result.simulated})" * bool(result.simulated))
            )
        flag = "" if result.verdict in (Verdict.EXPECTED, Verdict.SKIPPED) else f"[{result.verdict}] "
        message = printable(result.message)
        line = Text.assemble(
            f"  {result.variant:{width}}  ",
            (f"{result.status:{statuses}}  ", LOOKS[result.status].style),
            (flag, "bold red"),
            (shortened(message, _MESSAGE_SHOWN), "dim"),
        )
        line.rstrip()
        console.print(line)
        if result.cause:
            console.print(f"  {'':{width}}  torchrepro show {result.cause}")


def print_surprises(console: Console, run: Run, options: Sequence[str], *, details: bool = False) -> None:
    """`options` are those of `torchrepro run` that give the same environment."""
    info = run.environment
    if reason := info.error or info.impossible:
        console.print(f"\n{info.name}: {'could not run' if info.error else 'impossible'}", style="bold red")
        console.print(textwrap.indent(printable(reason), "  "))
        return
    alike: dict[object, list[Result]] = {}
    for result in run.results:
        if result.verdict not in (Verdict.EXPECTED, Verdict.SKIPPED):
            same_for_a_law = (result.case, result.verdict, result.expected, result.observed.signature)
            alike.setdefault(same_for_a_law if result.role == "law" else result.id, []).append(result)
    for result, *others in alike.values():
        heading = f"{result.verdict}: {result.id} on {info.name}: {result.status}"
        console.print(printable(f"\n{heading}"), style="bold red" if result.verdict.surprising else "bold")
        console.print(textwrap.indent(printable(_comparison(result, others, options, details)), "  "))


def print_matrix(console: Console, plan: Plan, runs: Mapping[Spec, Run], *, every_variant: bool) -> None:
    own = [spec for spec in runs if is_for_one_case(spec, plan.corpus)]
    shared = [run.of_cases() for spec, run in runs.items() if spec not in own]
    if any(run.results for run in shared):
        print_grid(console, shared, every_variant=every_variant)
    for spec, run in runs.items():
        if spec in own:
            console.print()
            print_outcomes(console, run)
        elif laws := run.of_laws().results:
            console.print(printable(f"\nLaws on {run.environment.name}: {count_statuses(laws)}."))
        print_surprises(console, run, plan.arguments(spec))


def print_conclusion(console: Console, runs: Sequence[Run], *, only_regressions: bool) -> Exit:
    results = [result for run in runs for result in run.results]
    if not results and all(run.shard and run.shard.index > 1 for run in runs):
        console.print("\nNo cell falls to this shard.", style="bold")
        return Exit.AS_EXPECTED
    left_out, nothing = any(r.left_out for r in results), all(r.verdict == Verdict.SKIPPED for r in results)
    console.print(f"\n{tally(results)}.{' Nothing ran, which is no pass.' * (nothing and not left_out)}", style="bold")
    if left_out:
        console.print("Those that were left out did not run: nothing that they executed has changed since the trace.")
    if only_regressions and any(result.verdict == Verdict.CHANGED for result in results):
        console.print(f"Regressions: {', '.join(dict.fromkeys(r.id for r in results if r.regression)) or 'none'}.")
    return exit_code(results, only_regressions=only_regressions)


def _comparison(result: Result, alike: Sequence[Result], options: Sequence[str], details: bool) -> str:
    extras = [f"on rank {result.rank}"] * (result.rank is not None) + [f"warned: {w}" for w in result.warnings or ()]
    if result.warning_missing:
        extras.append("without the warning")
    names = ", ".join(each.variant for each in alike)
    lines = [
        f"expected: {result.expected}",
        f"observed: {result.observed}{''.join(f' ({extra})' for extra in extras)}",
        *([f"note:     {result.note}"] if result.note else []),
        *([f"the same on {len(alike)} more: {shortened(names, _ALIKE_SHOWN)}"] if alike else []),
        f"repeat:   {shlex.join(['torchrepro', 'run', result.id, *options])}",
    ]
    return "\n".join([*lines, *(["", result.detail] if details and result.detail else [])])
