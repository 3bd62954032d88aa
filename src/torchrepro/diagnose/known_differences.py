"""Name the cases that explain the differences of a comparison."""

from collections.abc import Collection, Sequence

from torchrepro.compare.summary import KnownCase, Reported, SideSummary, Summary
from torchrepro.corpus.boundaries import StepRecord
from torchrepro.corpus.case_file import Expectation
from torchrepro.corpus.cases import Case, libraries_of
from torchrepro.corpus.libraries import library_named, versions_in_use
from torchrepro.corpus.outcomes import Device, Kind
from torchrepro.corpus.verdicts import expectations
from torchrepro.corpus.versions import Versions, unmet
from torchrepro.diagnose.advice import advise
from torchrepro.diagnose.installed import UsersVersions
from torchrepro.diagnose.logs import pieces_of_failure
from torchrepro.diagnose.matching import Match, diagnose

_MOST = 3


def with_known_cases(summary: Summary, cases: Collection[Case]) -> Summary:
    differences = [each.model_copy(update={"cases": _cases(summary, each, cases)}) for each in summary.differences]
    return summary.model_copy(update={"differences": differences})


def _cases(summary: Summary, difference: Reported, cases: Collection[Case]) -> list[KnownCase]:
    side = summary.old if difference.kind == "outcome" and summary.new.outcome == Kind.OK else summary.new
    versions = UsersVersions(versions_in_use(side.python, side.packages))
    if difference.kind == "outcome":
        matches = diagnose(pieces_of_failure(side.output, side.outcome), cases, versions)
        matches = [match for match in matches if match.error]
        sides = {match.case.id: "old" if side is summary.old else "new" for match in matches}
    else:
        found = [(case, _side_with(case, summary, difference)) for case in cases]
        matches, sides = [Match(case) for case, on in found if on], {case.id: on for case, on in found if on}
    return [
        KnownCase(case=each.case, title=each.title, side=sides[each.case], fixes=[fix.advice for fix in each.fixes])
        for each in advise(matches, versions).matches[:_MOST]
    ]


def _side_with(case: Case, summary: Summary, difference: Reported) -> str | None:
    """It shows as this kind, the training uses its libraries, and it is as reported on one side and ok on the other."""
    hints = case.file.diagnose
    if difference.kind not in hints.differences or not _uses(summary.new, case):
        return None
    if hints.in_words and not any(word in " ".join([difference.text, *difference.names]) for word in hints.in_words):
        return None
    boundaries = [(each.before_side, each.after_side) for each in difference.changes or ()]
    pairs: Sequence[Sequence[StepRecord | SideSummary]] = boundaries or [(summary.old, summary.new)]
    for pair in pairs:
        old, new = (_expected(case, versions_in_use(side.python or "", side.packages or {})) for side in pair)
        for name, here, there in (("new", new, old), ("old", old, new)):
            if here is case.variants["broken"] and there and there.kind == Kind.OK:
                return name
    return None


def _uses(side: SideSummary, case: Case) -> bool:
    needed = set(libraries_of([case.broken])) - {"torch", "numpy", "accelerate", "safetensors"}
    return needed <= set(map(library_named, side.libraries)) and side.ranks >= case.file.ranks


def _expected(case: Case, versions: Versions) -> Expectation | None:
    certain, possible = expectations(case.variants["broken"], versions, Device.CPU)
    return None if possible or unmet(case.broken.needs, versions) else certain[0]
