"""The defects that the laws have found, as Markdown: one as a bug report, or all that a run shows as a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from torchrepro.corpus.laws import Defect, Laws
from torchrepro.corpus.verdicts import Status
from torchrepro.report.grid import describe_versions
from torchrepro.report.markdown import block, code, text
from torchrepro.results.runs import Result, Run

_SUBJECTS_NAMED = 6


def defect_report(defect: Defect, runs: Sequence[Run]) -> str:
    """For the library's tracker. The versions are those of the newest run that shows it."""
    file, showing = defect.file, [run for run in runs if cells_of(defect.id, run)]
    parts = [f"### {text(file.title)}", text(file.cause), "\n".join(_facts(defect))]
    if showing:
        newest = max(showing, key=lambda run: (str(run.environment.date), run.environment.name == "latest"))
        parts[-1] += f"\n- Seen on the CPU with {text(describe_versions(newest))}."
        parts[-1] += f"\n- It shows on {_subjects(cells_of(defect.id, newest))}."
    if defect.reproducer and file.fails_with:
        parts += [block(defect.reproducer.rstrip(), "python"), f"It ends with {code(file.fails_with)}."]
    return "\n\n".join(parts) + "\n"


def live_defects(run: Run, laws: Laws) -> str:
    causes = sorted({result.cause for result in run.results if result.cause})
    defects = sorted(filter(None, map(laws.defect, causes)), key=lambda defect: defect.file.library)
    sure = [defect for defect in defects if not defect.file.arguable]
    parts = [
        "# Live defects",
        f"`torchrepro report` writes this page from the results of the laws on {code(run.environment.name)} "
        f"({text(describe_versions(run))}).",
        f"They show {len(sure)} defect{'s' * (len(sure) != 1)}, each counted once however many subjects it hits. "
        "`torchrepro export ID` writes one as a bug report, with a reproducer that needs no torchrepro.",
    ]
    for library, own in groupby(sure, key=lambda defect: defect.file.library):
        parts += [f"## {text(library)}", *(_section(defect, run) for defect in own)]
    if arguable := [defect for defect in defects if defect.file.arguable]:
        parts += [
            "## Arguable",
            "These are traced too, but a maintainer might not call them bugs. They are not counted.",
        ]
        parts += [_section(defect, run) for defect in arguable]
    if cases := [cause for cause in causes if cause not in laws.defect_paths]:
        parts += ["## Known as cases", f"The laws also meet these cases there: {', '.join(map(code, cases))}."]
    if untraced := [result for result in run.results if result.status == Status.UNTRACED]:
        laws_of = dict.fromkeys(result.case for result in untraced)
        lines = (f"- {code(law)} on {_subjects([r for r in untraced if r.case == law])}." for law in laws_of)
        parts += ["## Not traced", "These fail for a cause that nobody has found yet, and are not counted above."]
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def cells_of(cause: str, run: Run) -> list[Result]:
    return [result for result in run.results if result.cause == cause]


def _section(defect: Defect, run: Run) -> str:
    cells = cells_of(defect.id, run)
    laws = ", ".join(map(code, dict.fromkeys(result.case for result in cells)))
    facts = [f"- Its id is {code(defect.id)}.", *_facts(defect), f"- It breaks {laws}, on {_subjects(cells)}."]
    return "\n\n".join([f"### {text(defect.file.title)}", text(defect.file.cause), "\n".join(facts)])


def _facts(defect: Defect) -> Iterator[str]:
    file = defect.file
    yield f"- The cause is in {code(file.function)}, in {code(file.file)}."
    since = f"The first bad release is {file.library} {file.first_bad}"
    if not file.first_bad:
        since = f"It goes back at least to {file.library} {file.oldest_seen}"
    yield f"- {text(since + (f', and {file.fixed_in} fixes it' if file.fixed_in else ''))}."
    address = re.sub(r"[<>]", "", file.upstream or "")
    yield f"- Reported upstream: <{address}>." if address else "- We know of no report of it upstream."
    if file.arguable:
        yield f"- It is arguable. {text(file.arguable)}"


def _subjects(cells: Sequence[Result]) -> str:
    names = list(dict.fromkeys(result.variant for result in cells))
    more = f" and {len(names) - _SUBJECTS_NAMED} more" * (len(names) > _SUBJECTS_NAMED)
    return ", ".join(map(code, names[:_SUBJECTS_NAMED])) + more
