"""The one set of words in which every page of the dashboard shows a result, each with its meaning."""

from collections.abc import Iterable
from typing import NamedTuple

from torchrepro.corpus.blame import at_fault, bounds
from torchrepro.corpus.case_file import KINDS
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.corpus.versions import unmet
from torchrepro.report.overview import Row
from torchrepro.results.runs import Result, RunInfo

MEANINGS: dict[str, tuple[str, str]] = {
    Status.REPRODUCES: ("loud", "The failure is as it was reported."),
    Status.FIXED_UPSTREAM: ("good", "The broken code now gives the correct result."),
    "masked": ("plain", "The result is correct, but through a change in another library than the one at fault."),
    Status.NOT_YET_BROKEN: ("good", "These releases are from before the failure came in."),
    Status.TURNED_SILENT: ("odd", "It was reported as an error. Here nothing raises, and the result is wrong."),
    Status.DIFFERENT_ERROR: ("loud", "It fails, but not in the way that was reported."),
    Status.FIX_WORKS: ("good", "The fix gives the correct result."),
    Status.FIX_STOPPED_WORKING: ("bad", "The fix works on older releases, and fails here."),
    Status.FIX_NOT_YET_WORKING: ("bad", "The fix needs newer releases than these."),
    Status.FALSE_FIX_FAILS: ("loud", "It looks like a fix, and fails."),
    Status.FALSE_FIX_SILENT: ("odd", "It looks like a fix, and gives a wrong result with no error."),
    Status.FALSE_FIX_PASSES: ("plain", "It does no harm on these releases, but it is no fix."),
    Status.HOLDS: ("good", "The law is true of this subject."),
    Status.KNOWN_DEFECT: ("loud", "The law fails, for a cause that has been traced to the library."),
    Status.BY_DESIGN: ("plain", "The law fails, and the library says that this is intended."),
    Status.UNTRACED: ("loud", "The law fails, and nobody has found out why."),
    Status.VIOLATED: ("bad", "The law fails, and its file does not expect that."),
    Status.NO_LONGER_RUNS: ("bad", "The law was judged on this subject before, and now skips it."),
    Status.SKIPPED: ("skipped", "It did not run, mostly for lack of a library. That is no pass."),
    Status.ERROR: ("bad", "The run itself went wrong, so this says nothing about the libraries."),
    "impossible": ("skipped", "These versions cannot be installed together."),
    "not run": ("skipped", "This run did not include it."),
    "silent": ("odd", "Nothing raises, and the result is wrong."),
    "surprise": ("bad", "The outcome is not the one that its file expects, or could not be judged."),
    "unconfirmed": ("unconfirmed", "A prediction for GPUs, or a range of releases that nobody has tried."),
    "never ran": ("unconfirmed", "No environment could run it, so all that is said of it is a prediction."),
    "a fix fails": ("bad", "One of its fixes works on older releases, and fails here."),
    "simulated": ("simulated", "It imitates hardware."),
    "derived": ("tag", "It is our own variation on a report."),
    "GPU": ("tag", "This run was on GPUs."),
    **{kind: ("tag", f"{meaning.capitalize()}.") for kind, meaning in KINDS.items()},
}
"""Each word with its style, and what it means."""


class State(NamedTuple):
    word: str
    marks: tuple[str, ...] = ()
    note: str = ""

    @property
    def words(self) -> tuple[str, ...]:
        return (self.word, *self.marks)


def state_of(row: Row | None, result: Result | None, info: RunInfo, beside: Iterable[Result] = ()) -> State:
    """`beside` are the case's other variants, for a cell of the grid."""
    if info.impossible and result:
        return State("impossible")
    every = [*filter(None, [result]), *beside]
    is_silent = result and result.outcome == Kind.WRONG and "silent" not in result.status
    marks = {
        "silent": is_silent and result and result.role != "law",
        "surprise": any(each.verdict.surprising for each in every),
        "unconfirmed": any(each.verdict == Verdict.UNCONFIRMED for each in every),
        "a fix fails": any(each.status == Status.FIX_STOPPED_WORKING for each in every if each is not result),
    }
    masks = _masks(row, info) if row and result and result.status == Status.FIXED_UPSTREAM else ""
    word = "masked" if masks else result.status if result else "not run"
    return State(word, tuple(mark for mark, applies in marks.items() if applies), masks and f"by {masks}")


def tags_of(row: Row) -> list[str]:
    tags: dict[str, object] = {
        row.kind or "": row.kind,
        "derived": row.case and row.case.file.derived,
        "silent": row.silent,
        "simulated": row.simulated,
        "never ran": row.never_ran,
    }
    return [tag for tag, applies in tags.items() if applies]


def legend(words: Iterable[str]) -> list[str]:
    used = set(words)
    return [word for word in MEANINGS if word in used]


def _masks(row: Row, info: RunInfo) -> str:
    """The releases that end the failure here, if none of them is of a library at fault."""
    changes = row.case.variants["broken"].changes if row.case else ()
    passing = (change for change in changes if change.ok and not unmet(change.when or (), info.versions))
    starts = [bound for change in passing for bound in bounds(change, ">=")]
    is_own = not row.case or any(bound.library in at_fault(row.case) for bound in starts)
    return "" if is_own else " and ".join(f"{bound.library} {bound.version}" for bound in starts)
