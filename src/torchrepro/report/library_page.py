"""What is broken in one library today, by the cases and by the laws."""

from dataclasses import dataclass, field
from typing import NamedTuple

from torchrepro.corpus.blame import at_fault, first_bad
from torchrepro.corpus.laws import Defect, Laws
from torchrepro.corpus.libraries import library_named
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.versions import in_order
from torchrepro.report.overview import Overview, Row
from torchrepro.results.runs import Run


class Finding(NamedTuple):
    title: str
    link: str
    since: str
    environments: list[str]
    tags: list[str]
    source: str
    """Whether a case or a law shows it."""


@dataclass
class LibraryPage:
    name: str
    by_kind: dict[str, list[Finding]] = field(default_factory=dict)
    """The kinds of cases, and `arguable`."""

    def of(self, kind: str) -> list[Finding]:
        return self.by_kind.get(kind, [])


def library_pages(overview: Overview) -> dict[str, LibraryPage]:
    names = sorted({name for row in overview.rows.values() if row.case for name in at_fault(row.case)})
    pages = {name: LibraryPage(name) for name in names}
    # A stand-in shows how a failure works, and not that a library still has it.
    for row in (row for row in overview.rows.values() if row.case and not row.case.file.stand_in):
        for name, since in origins(overview, row).items():
            if live := row.failing_in(_with_newest(name, overview.current, overview.runs)):
                is_silent = any(result and result.outcome == Kind.WRONG for result in map(row.broken_in, live))
                tags = ["silent"] * is_silent + ["simulated"] * bool(row.simulated)
                finding = Finding(row.title, f"cases/{row.id}.html", since, live, tags, "case")
                pages[name].by_kind.setdefault(row.kind or "unstated", []).append(finding)
    for defect, showing in _shown_defects(overview):
        name = library_named(defect.file.library)
        page = pages.setdefault(name, LibraryPage(name))
        if live := [run for run in _with_newest(name, overview.current_law_runs, overview.law_runs) if run in showing]:
            finding = Finding(defect.file.title, f"defects/{defect.id}.html", since_of(defect), live, [], "law")
            page.by_kind.setdefault("arguable" if defect.file.arguable else "defect", []).append(finding)
    return dict(sorted(pages.items()))


def origins(overview: Overview, row: Row) -> dict[str, str]:
    """For each library at fault, since when, in a sentence."""
    found = {}
    for name in at_fault(row.case) if row.case else ():
        failing = (overview.runs[run].environment.versions.get(name) for run in row.failing_in(overview.runs))
        oldest = min(filter(None, failing), key=in_order, default=None)
        if row.case and (release := first_bad(row.case, name)):
            found[name] = f"The first bad release is {release}."
        else:
            found[name] = f"It goes back at least to {name} {oldest}." if oldest else f"It has not been seen in {name}."
    return found


def since_of(defect: Defect) -> str:
    file = defect.file
    if file.first_bad:
        return f"The first bad release is {file.library} {file.first_bad}."
    return f"It goes back at least to {file.library} {file.oldest_seen}."


def _with_newest(library: str, names: list[str], runs: dict[str, Run]) -> list[str]:
    """What fails only on transformers 4 is no live defect of transformers, though it may be one of peft."""
    versions = {name: runs[name].environment.versions.get(library) for name in names}
    newest = max(filter(None, versions.values()), key=in_order, default=None)
    return [name for name in names if versions[name] == newest]


def _shown_defects(overview: Overview) -> list[tuple[Defect, list[str]]]:
    showing: dict[str, list[str]] = {}
    for name in overview.current_law_runs:
        for cause in sorted({result.cause for result in overview.law_runs[name].results if result.cause}):
            showing.setdefault(cause, []).append(name)
    laws = Laws(overview.corpus)
    return [(defect, names) for cause, names in showing.items() if (defect := laws.defect(cause))]
