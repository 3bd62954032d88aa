"""The record of the laws in one environment. It lists only the cells that do not hold, so that its diff can be read."""

from collections.abc import Iterator
from typing import Self

from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.results.runs import Result, Run, RunInfo
from torchrepro.system.console import shortened
from torchrepro.system.documents import Document, Record

_REASON_KEPT = 200


class Group(Record):
    """The subjects on which a law gave the same result."""

    outcome: Kind
    message: str
    verdict: Verdict
    status: Status
    cause: str | None = None
    subjects: list[str]


class LawEntry(Record):
    listings: list[str]
    """It holds on all their subjects, but for those below and those that no law could judge."""
    holds: int
    others: list[Group]
    not_run: list[str] | None = None


class LawRecord(Document):
    environment: RunInfo
    subjects: dict[str, list[str]]
    """By the listing that offers them."""
    never_judged: dict[str, str]
    """The subjects on which every law skips for one reason, mostly that they cannot be built."""
    laws: dict[str, LawEntry]

    @classmethod
    def of(cls, run: Run) -> Self:
        subjects, by_law, skips = run.subjects or {}, dict[str, dict[str, Result]](), dict[str, set[str | None]]()
        for result in run.results:
            by_law.setdefault(result.case, {})[result.variant] = result
            skips.setdefault(result.variant, set()).add(_message(result) if result.verdict == Verdict.SKIPPED else None)
        listed = {subject for names in subjects.values() for subject in names}
        never = {name: why for name, (why, *more) in sorted(skips.items()) if why and not more and name in listed}
        laws = {law: _entry(results, subjects, never) for law, results in sorted(by_law.items())}
        return cls(environment=run.environment, subjects=dict(sorted(subjects.items())), never_judged=never, laws=laws)

    def to_run(self) -> Run:
        results = [result for law, entry in self.laws.items() for result in self._results(law, entry)]
        return Run(environment=self.environment, subjects=self.subjects, results=results)

    def _results(self, law: str, entry: LawEntry) -> Iterator[Result]:
        others = {subject: dict(group) for group in entry.others for subject in group.subjects}
        listed = (subject for listing in entry.listings for subject in self.subjects.get(listing, ()))
        for subject in dict.fromkeys([*listed, *others]):
            if subject in (entry.not_run or ()):
                continue
            facts = {"outcome": Kind.OK, "message": "", "verdict": Verdict.EXPECTED, "status": Status.HOLDS}
            if reason := self.never_judged.get(subject):
                facts = {
                    "outcome": Kind.SKIPPED,
                    "message": reason,
                    "verdict": Verdict.SKIPPED,
                    "status": Status.SKIPPED,
                }
            yield Result.model_validate({"case": law, "variant": subject, "role": "law", **others.get(subject, facts)})


def _entry(results: dict[str, Result], subjects: dict[str, list[str]], never_judged: dict[str, str]) -> LawEntry:
    listings = sorted(listing for listing, names in subjects.items() if any(name in results for name in names))
    listed = {name for listing in listings for name in subjects[listing]}
    groups: dict[tuple[Kind, str, Verdict, Status, str], list[str]] = {}
    for subject, result in sorted(results.items()):
        holds = (result.status, result.verdict) == (Status.HOLDS, Verdict.EXPECTED)
        if subject not in listed or not (holds or subject in never_judged):
            key = (result.outcome, _message(result), result.verdict, result.status, result.cause or "")
            groups.setdefault(key, []).append(subject)
    return LawEntry(
        listings=listings,
        holds=sum(result.status == Status.HOLDS for result in results.values()),
        others=[
            Group(outcome=outcome, message=message, verdict=verdict, status=status, cause=cause or None, subjects=names)
            for (outcome, message, verdict, status, cause), names in sorted(groups.items())
        ],
        not_run=sorted(listed - set(results)) or None,
    )


def _message(result: Result) -> str:
    """Without measurements, which differ between processors."""
    if result.outcome == Kind.SKIPPED and result.message.startswith("needs "):
        return result.message
    stable = result.observed.signature.partition(" ")[2]
    return shortened(stable, _REASON_KEPT) if result.outcome == Kind.SKIPPED else stable
