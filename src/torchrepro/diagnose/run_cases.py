"""Choose the cases that explain a run's error or symptom, by what the run itself showed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from torchrepro.corpus.cases import Case, libraries_of
from torchrepro.corpus.libraries import library_named
from torchrepro.corpus.outcomes import Outcome
from torchrepro.corpus.symptoms import CIRCUMSTANCES, SymptomName
from torchrepro.diagnose import matching
from torchrepro.diagnose.advice import Advice, Diagnosis, advise
from torchrepro.diagnose.api_changes import ApiErrorLog
from torchrepro.diagnose.installed import UsersVersions
from torchrepro.diagnose.logs import pieces_of_failure
from torchrepro.diagnose.matching import Match
from torchrepro.diagnose.observer.facts import Facts

_FOR_CIRCUMSTANCE = 3


@dataclass(frozen=True)
class RunCases:
    cases: Collection[Case]
    versions: UsersVersions
    facts: Facts | None
    """Of the process that trained. There are none if it failed before it used torch."""

    def for_symptom(self, symptom: SymptomName, words: str) -> list[Advice]:
        """Only those that happen on the user's versions. `words` are the finding's sentence and names."""
        cases = [
            case
            for case in self.cases
            if symptom in case.file.diagnose.findings
            and any(word in words for word in case.file.diagnose.in_words or [""])
            and self._is_possible(case)
            and not matching.fit(case, self.versions)
        ]
        cases.sort(key=lambda case: (-len(self._agreeing(case)), not case.file.diagnose.in_words))
        return advise(list(map(Match, cases)), self.versions).matches

    def for_error(self, outcome: Outcome, output: str) -> Diagnosis:
        """A case that the facts rule out stays only if they rule out every case with that message."""
        errors = ApiErrorLog()
        log = errors.watching(pieces_of_failure(output, outcome.message))
        matches = [match for match in matching.diagnose(log, self.cases, self.versions) if match.error]
        possible = [match for match in matches if self._is_possible(match.case)]
        for match in possible:
            agreeing = self._agreeing(match.case)
            match.clues |= set(agreeing if match.counts else ())
            match.score += _FOR_CIRCUMSTANCE * len(agreeing)
        possible.sort(key=lambda match: (not match.counts, -match.score))
        return advise(possible or matches, self.versions, errors.changes(self.versions.versions))

    @property
    def _seen(self) -> Mapping[str, bool]:
        return self.facts.circumstances if self.facts else {}

    def _is_possible(self, case: Case) -> bool:
        if self.facts is None:
            return True
        needed = {each.name for each in matching.traceable(case)}
        needed |= {"bitsandbytes"} & set(libraries_of([case.broken]))
        agrees = all(self._seen.get(name, holds) == holds for name, holds in case.file.diagnose.facts.items())
        return (
            agrees and needed <= set(map(library_named, self.facts.libraries)) and case.file.ranks <= self.facts.ranks
        )

    def _agreeing(self, case: Case) -> list[str]:
        wanted = case.file.diagnose.facts.items()
        return [CIRCUMSTANCES[name][not holds] for name, holds in wanted if self._seen.get(name) == holds]
