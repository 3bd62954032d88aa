"""Judge an outcome against what the case file expects of those versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from torchrepro.corpus.case_file import Change, Expectation, Variant
from torchrepro.corpus.cases import Cell
from torchrepro.corpus.law_file import LawException
from torchrepro.corpus.outcomes import Device, Kind, Outcome
from torchrepro.corpus.versions import Versions, library, readings, unmet


class Verdict(StrEnum):
    EXPECTED = "expected"
    CHANGED = "changed"
    UNCONFIRMED = "unconfirmed"
    SKIPPED = "skipped"
    ERROR = "error"

    @property
    def surprising(self) -> bool:
        return self in (Verdict.CHANGED, Verdict.ERROR)


class Status(StrEnum):
    """An outcome in plain words, whether or not it was expected."""

    REPRODUCES = "reproduces"
    FIXED_UPSTREAM = "fixed upstream"
    NOT_YET_BROKEN = "not yet broken"
    TURNED_SILENT = "turned silent"
    DIFFERENT_ERROR = "different error"
    FIX_WORKS = "fix works"
    FIX_STOPPED_WORKING = "fix stopped working"
    FIX_NOT_YET_WORKING = "fix not yet working"
    FALSE_FIX_FAILS = "false fix fails"
    FALSE_FIX_SILENT = "false fix fails silently"
    FALSE_FIX_PASSES = "false fix passes"
    HOLDS = "holds"
    KNOWN_DEFECT = "known defect"
    BY_DESIGN = "by design"
    UNTRACED = "untraced"
    VIOLATED = "violated"
    NO_LONGER_RUNS = "no longer runs"
    SKIPPED = "skipped"
    ERROR = "could not judge"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    status: Status
    expected: str
    regression: bool = False
    """It fails where it should work, or fails more quietly than it should."""
    warning_missing: bool = False
    cause: str | None = None
    """The defect or the case that explains why a law fails."""


def judge(cell: Cell, versions: Versions, outcome: Outcome, device: Device = Device.CPU) -> Judgement:
    if outcome.kind == Kind.SKIPPED:
        return Judgement(Verdict.SKIPPED, Status.SKIPPED, "")
    variant, on_gpus = cell.variant, cell.case.gpus_needed(device) > 0
    certain, possible = expectations(variant, versions, Device.CUDA if on_gpus else Device.CPU)
    expected = " or ".join(dict.fromkeys(map(str, certain + possible)))
    if outcome.kind == Kind.ERROR:
        return Judgement(Verdict.ERROR, Status.ERROR, expected)
    matched = next((each for each in certain + possible if each.matches(outcome)), None)
    if on_gpus and not cell.case.file.seen_on_gpu:
        verdict = Verdict.UNCONFIRMED
    elif matched is None:
        verdict = Verdict.CHANGED
    else:
        verdict = Verdict.UNCONFIRMED if possible else Verdict.EXPECTED
    unwarned = verdict != Verdict.EXPECTED and not all(each.is_warned_in(outcome) for each in certain + possible)
    regression = verdict == Verdict.CHANGED and is_worse(outcome, certain + possible)
    return Judgement(verdict, _status(variant, outcome, matched), expected, regression, unwarned)


def is_worse(outcome: Outcome, expected: list[Expectation]) -> bool:
    if outcome.kind != Kind.OK and any(each.kind == Kind.OK for each in expected):
        return True
    as_quiet = (each.kind == Kind.WRONG and each.is_warned_in(outcome) for each in expected)
    return outcome.kind == Kind.WRONG and not any(as_quiet)


def expectations(variant: Variant, versions: Versions, device: str) -> tuple[list[Expectation], list[Expectation]]:
    return applying(variant, [change for change in variant.changes if change.device in (None, device)], versions)


def applying(
    start: Expectation, changes: Sequence[Change | LawException], versions: Versions
) -> tuple[list[Expectation], list[Expectation]]:
    """What is expected of these versions, and what else is possible because they lie in an untested range."""
    named = {library(need) for change in changes for need in change.when or ()}
    certain: list[Expectation] = []
    possible: list[Expectation] = []
    for reading in readings(versions, named):
        last = start
        untested: list[Expectation] = []
        for change in changes:
            if not unmet(change.when or (), reading):
                last, untested = change, []
            elif change.possibly and not unmet(change.possibly, versions):
                untested.append(change)
        certain.append(last)
        possible += untested
    return certain, possible


def _status(variant: Variant, outcome: Outcome, matched: Expectation | None) -> Status:
    ok, silent = outcome.kind == Kind.OK, outcome.kind == Kind.WRONG
    if variant.role == "false_fix":
        return Status.FALSE_FIX_PASSES if ok else Status.FALSE_FIX_SILENT if silent else Status.FALSE_FIX_FAILS
    early = isinstance(matched, Change) and matched.is_before
    if variant.role == "fix":
        return Status.FIX_WORKS if ok else Status.FIX_NOT_YET_WORKING if early else Status.FIX_STOPPED_WORKING
    if variant.matches(outcome):
        return Status.REPRODUCES
    if ok:
        return Status.NOT_YET_BROKEN if early else Status.FIXED_UPSTREAM
    return Status.TURNED_SILENT if silent and variant.kind != Kind.WRONG else Status.DIFFERENT_ERROR
