"""Judge the outcome of a law against its exceptions."""

from torchrepro.corpus.case_file import Expectation
from torchrepro.corpus.law_file import LawException
from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.corpus.verdicts import Judgement, Status, Verdict, applying, is_worse
from torchrepro.corpus.versions import Versions

_HOLDS = Expectation()


def judge_law(cell: LawCell, versions: Versions, outcome: Outcome, *, ran_before: bool = False) -> Judgement:
    """`ran_before` says that the record has an outcome for it, so that a skip is a loss."""
    certain, possible = law_expectations(cell, versions)
    expected = " or ".join(dict.fromkeys(map(str, certain + possible)))
    if outcome.kind == Kind.SKIPPED and ran_before:
        return Judgement(Verdict.CHANGED, Status.NO_LONGER_RUNS, expected, regression=True)
    if outcome.kind == Kind.SKIPPED:
        return Judgement(Verdict.SKIPPED, Status.SKIPPED, "")
    if outcome.kind == Kind.ERROR:
        return Judgement(Verdict.ERROR, Status.ERROR, expected)
    matched = next((each for each in certain + possible if each.matches(outcome)), None)
    if matched is None:
        status = Status.HOLDS if outcome.kind == Kind.OK else Status.VIOLATED
        return Judgement(Verdict.CHANGED, status, expected, is_worse(outcome, certain + possible))
    verdict = Verdict.UNCONFIRMED if possible else Verdict.EXPECTED
    if not isinstance(matched, LawException) or matched.ok:
        return Judgement(verdict, Status.HOLDS, expected)
    status = Status.BY_DESIGN if matched.by_design else Status.UNTRACED if matched.untraced else Status.KNOWN_DEFECT
    return Judgement(verdict, status, expected, cause=matched.defect or matched.case)


def law_expectations(cell: LawCell, versions: Versions) -> tuple[list[Expectation], list[Expectation]]:
    return applying(_HOLDS, cell.exceptions, versions)
