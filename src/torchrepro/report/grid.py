"""Cases by environments, for the terminal."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from torchrepro.corpus.libraries import SHOWN
from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.results.runs import Result, Run
from torchrepro.system.console import printable


class Look(NamedTuple):
    word: str
    letter: str
    style: str


LOOKS = {
    Status.REPRODUCES: Look("reproduces", "R", "yellow"),
    Status.FIXED_UPSTREAM: Look("fixed", "F", "green"),
    Status.NOT_YET_BROKEN: Look("passes", "P", "green"),
    Status.TURNED_SILENT: Look("silent", "S", "magenta"),
    Status.DIFFERENT_ERROR: Look("differs", "D", "magenta"),
    Status.FIX_WORKS: Look("works", "w", "green"),
    Status.FIX_STOPPED_WORKING: Look("stopped", "x", "red"),
    Status.FIX_NOT_YET_WORKING: Look("not yet", "n", "red"),
    Status.FALSE_FIX_FAILS: Look("fails", "f", "yellow"),
    Status.FALSE_FIX_SILENT: Look("no help", "s", "magenta"),
    Status.FALSE_FIX_PASSES: Look("harmless", "p", "green"),
    Status.HOLDS: Look("holds", "h", "green"),
    Status.KNOWN_DEFECT: Look("defect", "d", "yellow"),
    Status.BY_DESIGN: Look("by design", "b", "green"),
    Status.UNTRACED: Look("untraced", "u", "yellow"),
    Status.VIOLATED: Look("violated", "V", "red"),
    Status.NO_LONGER_RUNS: Look("lost", "L", "red"),
    Status.SKIPPED: Look("-", "-", "dim"),
    Status.ERROR: Look("error", "E", "red"),
}
_IMPOSSIBLE = Look("impossible", "/", "dim")
MARKS = {Verdict.CHANGED: "!", Verdict.ERROR: "!", Verdict.UNCONFIRMED: "?"}


def print_grid(console: Console, runs: Sequence[Run], *, every_variant: bool = False) -> None:
    """One row a case, and under it each fix that fails somewhere and each variant that surprised."""
    lines = _lines(runs, every_variant, narrow=False)
    narrow = console.is_terminal and max(map(len, lines)) > console.width
    if narrow:
        for number, run in enumerate(runs, start=1):
            console.print(printable(f"{number:>2} {run.environment.name}: {describe_versions(run)}"))
        lines = [Text(), *_lines(runs, every_variant, narrow=True)]
    for line in [*lines, Text(), *_legend(runs, every_variant, narrow)]:
        console.print(line)


def describe_versions(run: Run) -> str:
    versions = run.environment.versions
    return ", ".join(
        [*(f"{name} {versions[name]}" for name in SHOWN if versions.get(name)), *(run.environment.gpus or ())]
    )


def _shown(runs: Sequence[Run], every_variant: bool) -> list[tuple[Result, ...]]:
    def matters(result: Result) -> bool:
        failing_fix = result.status in (Status.FIX_STOPPED_WORKING, Status.FIX_NOT_YET_WORKING)
        return result.role == "broken" or failing_fix or result.verdict not in (Verdict.EXPECTED, Verdict.SKIPPED)

    rows = list(zip(*(run.results for run in runs), strict=True))
    # An environment that was not built says so in every row that is there, and adds none.
    built = [not run.environment.error for run in runs]
    listed = {row[0].case for row in rows if row[0].role == "broken"}
    return [
        row
        for row in rows
        if every_variant
        or row[0].role == "broken"
        or row[0].case not in listed
        or any(ran and matters(result) for ran, result in zip(built, row, strict=True))
    ]


def _lines(runs: Sequence[Run], every_variant: bool, *, narrow: bool) -> list[Text]:
    names = [str(number) if narrow else run.environment.name for number, run in enumerate(runs, start=1)]
    table = [[Text(), *(Text(printable(name), "bold") for name in names)]]
    for name in () if narrow else SHOWN:
        versions = [run.environment.versions.get(name, "") for run in runs]
        if any(versions):
            table.append([Text(printable(cell), "dim") for cell in (name, *versions)])
    table.append([Text() for _ in table[0]])
    case = None
    for row in _shown(runs, every_variant):
        first = row[0]
        label = first.case if first.role == "broken" else f"  {first.role.replace('_', ' ')} {first.variant}"
        if first.role != "broken" and first.case != case:
            table.append([Text(first.case), *(Text() for _ in runs)])
        case = first.case
        cells = (_cell(run, result, narrow) for run, result in zip(runs, row, strict=True))
        table.append([Text(label + " (simulated)" * bool(first.simulated)), *cells])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for cells_of_row in table:
        line = Text("  ").join(
            cell + " " * (width - len(cell)) for cell, width in zip(cells_of_row, widths, strict=True)
        )
        line.rstrip()
        lines.append(line)
    return lines


def _cell(run: Run, result: Result, narrow: bool) -> Text:
    look = _IMPOSSIBLE if run.environment.impossible else LOOKS[result.status]
    text = (look.letter if narrow else look.word) + MARKS.get(result.verdict, "")
    return Text(text, "bold reverse red" if result.verdict.surprising else look.style)


def _legend(runs: Sequence[Run], every_variant: bool, narrow: bool) -> list[Text]:
    shown = [result for row in _shown(runs, every_variant) for result in row]
    statuses, marks = {result.status for result in shown}, {MARKS.get(result.verdict) for result in shown}
    meanings = {
        look.letter if narrow else look.word: str(status) for status, look in LOOKS.items() if status in statuses
    }
    if narrow and any(run.environment.impossible for run in runs):
        meanings[_IMPOSSIBLE.letter] = _IMPOSSIBLE.word
    meanings |= {mark: word for mark, word in (("!", "surprise"), ("?", "unconfirmed")) if mark in marks}
    lines = [Text("; ".join(f"{short} = {long}" for short, long in meanings.items() if short != long), "dim")]
    if not every_variant:
        lines.append(Text("A fix has a row only where it fails or surprises. --all-variants shows the rest.", "dim"))
    return lines
