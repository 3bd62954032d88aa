"""Laws and their results, for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console

from torchrepro.corpus.law_file import LawException
from torchrepro.corpus.laws import Law, Laws
from torchrepro.corpus.verdicts import Status
from torchrepro.report.paragraphs import print_paragraph
from torchrepro.results.runs import Result, Run
from torchrepro.system.console import printable

MOST_CELLS_SHOWN = 30
"""With more results than this, each law gets one line."""


def print_law_counts(console: Console, run: Run) -> None:
    by_law: dict[str, list[Result]] = {}
    for result in run.results:
        by_law.setdefault(result.case, []).append(result)
    width = max(map(len, by_law))
    for law, results in by_law.items():
        console.print(f"  {law:{width}}  {count_statuses(results)}")
    console.print(f"\n{describe_subjects(run)}")


def count_statuses(results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])


def describe_subjects(run: Run) -> str:
    listed = {name for names in (run.subjects or {}).values() for name in names}
    tried = {result.variant for result in run.results} & listed
    judged = [result for result in run.results if result.outcome.is_judged]
    usable = {result.variant for result in judged}
    text = f"{len(judged)} cells were judged, on {len(usable)} of {len(tried)} subjects."
    return text + " The JSON says why each of the others was skipped." * (len(usable) < len(tried))


def print_law_list(console: Console, laws: Laws) -> None:
    width = max(map(len, [*laws.paths, *laws.defect_paths]), default=0)
    for heading, entries in _entries(laws).items():
        console.print(heading, style="bold")
        for name, title in entries:
            console.print(printable(f"  {name:{width}}  {title}"))


def print_law(console: Console, law: Law, subject: str | None = None) -> None:
    """With a subject, only the exceptions that name it."""
    file, cell = law.file, law.cell(subject or law.file.example)
    console.print(printable(f"{law.id}: {file.title} [law]\n"), style="bold")
    exceptions = cell.exceptions if subject else file.exceptions
    paragraphs = [
        f"Subject: {cell.subject}" if subject else f"Subjects: {', '.join(file.subjects)}, such as {file.example}",
        *([f"Requires: {', '.join(map(str, file.requires))}"] if file.requires else []),
        *(f"Skipped where the library refuses: {words}" for words in file.refusals),
        "It holds, with these exceptions. The last that fits applies." if exceptions else "It has no exception.",
    ]
    for text in paragraphs:
        print_paragraph(console, text)
    for exception in exceptions:
        console.print()
        for text in _describe(exception, with_subjects=not subject):
            print_paragraph(console, text, "  ")
    console.print(f"\nlaws/{law.family}/{law.id}.py\n", style="bold")
    console.print(printable(law.code))
    console.print(f"Run it: torchrepro laws {cell.id if subject else law.id}")


def _entries(laws: Laws) -> dict[str, list[tuple[str, str]]]:
    entries: dict[str, list[tuple[str, str]]] = {}
    for law in map(laws.__getitem__, laws.paths):
        entries.setdefault(law.family, []).append((law.id, law.file.title))
    for defect in filter(None, map(laws.defect, laws.defect_paths)):
        entries.setdefault("defects that they found", []).append((defect.id, defect.file.title))
    return entries


def _describe(exception: LawException, *, with_subjects: bool) -> Iterator[str]:
    if with_subjects:
        yield f"For {', '.join(exception.subjects)}"
    when = f" with {' and '.join(map(str, exception.when))}" * bool(exception.when)
    possibly = f" (and possibly with {' and '.join(map(str, exception.possibly))})" * bool(exception.possibly)
    yield f"Outcome{when}{possibly}: {exception}"
    if known := exception.defect or exception.case:
        yield f"A known defect: torchrepro show {known}"
    if exception.by_design:
        yield f"By design: {exception.by_design}"
    if exception.untraced:
        yield f"Not traced to its cause: {exception.untraced}"
    yield from filter(None, (exception.why, exception.url))
