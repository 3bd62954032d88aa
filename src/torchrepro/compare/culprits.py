"""Have bisect find the release behind each difference. One run of a stack serves the searches for all of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from torchrepro.bisect.culprit import CulpritSearch
from torchrepro.bisect.evaluate import Boundary, Evaluator
from torchrepro.bisect.ranges.range import Point, Range
from torchrepro.bisect.summary import Found
from torchrepro.bisect.targets import Target
from torchrepro.compare.comparison import Comparison, Look
from torchrepro.compare.findings import Difference
from torchrepro.compare.record import require_recordable
from torchrepro.compare.recording import Recording
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.corpus.spec import Spec
from torchrepro.environments.environment import Environment
from torchrepro.errors import BadInput, CouldNotRun
from torchrepro.system.console import tell

_SAME, _AS_NEW, _OTHER = "as the old side", "as the new side", "as neither side"
Seen = dict[tuple[Path, bool], list[tuple[Recording, bool]]]
"""For each interpreter and look, its runs so far, each with whether it failed on import."""


class DifferenceTarget(Target):
    def __init__(self, look: Look, difference: Difference, seen: Seen) -> None:
        self.name, self.spec = str(look.runs.command), Spec()
        self._look, self._difference, self._seen = look, difference, seen
        self._asked: Counter[Path] = Counter()

    def run(self, environment: Environment) -> Outcome:
        try:
            require_recordable(environment.name, environment.packages)
        except BadInput as error:
            raise CouldNotRun(str(error)) from None
        runs = self._seen.setdefault((environment.executable, self._look.without_chance), [])
        self._asked[environment.executable] += 1
        if len(runs) < self._asked[environment.executable]:
            run = self._look.follow(environment)
            runs.append((run.recording, run.result.outcome.on_import))
        return self._judge(*runs[self._asked[environment.executable] - 1])

    def _judge(self, recording: Recording, on_import: bool) -> Outcome:
        findings, sought = self._look.findings(recording), self._difference
        found = findings.by_identity.get(sought.identity)
        if found:
            if found.resembles(sought):
                return Outcome(Kind.WRONG, _AS_NEW)
            return Outcome(Kind.WRONG, f"{_OTHER}: {found.text}", on_import=on_import)
        if findings.of("outcome") and (sought.kind == "steps" or recording.step_count <= sought.step):
            return Outcome(Kind.ERROR, str(recording.outcome))
        if sought.kind in ("loss", "gradient") and sought.step in findings.unjudged:
            return Outcome(
                Kind.ERROR, f"another difference hides it: {', '.join(kind for kind, _ in findings.by_identity)}"
            )
        return Outcome(Kind.OK, _SAME)

    def key(self, outcome: Outcome) -> str | None:
        return outcome.name if outcome.kind.is_judged else None


def find_culprits(
    comparison: Comparison, sides: Range, ends: Sequence[Point], interpreters: Sequence[Path], repeats: int
) -> dict[tuple[str, str], list[Found] | str]:
    """For each difference, its changes, or why there are none. `interpreters` are those that the comparison ran."""
    seen: Seen = {(interpreters[0], look.without_chance): [(look.old.recording, False)] for look in comparison.looks}
    seen[interpreters[1], False] = [(comparison.new, False)]
    answers: dict[tuple[str, str], list[Found] | str] = {}
    for number, difference in enumerate(comparison.differences, start=1):
        tell(f"Searching for difference {number} of {len(comparison.differences)}: {difference.text}")
        evaluator = Evaluator(DifferenceTarget(*comparison.search_with[difference.identity], seen))
        before, after = evaluator.test_ends(ends)
        if before.key != _SAME or after.key in (_SAME, None):
            side, step = ("old", before) if before.key != _SAME else ("new", after)
            answers[difference.identity] = (
                f"The {side} side does not behave the same when it is built from the index ({step.outcome.message}). "
                "A package that was left out or edited may be the cause."
            )
            continue
        findings = CulpritSearch(evaluator, repeats, pre=False).explain_upgrade(Boundary(before, after))
        known = (replace(each, package=None) if each.package in sides.unknown else each for each in findings)
        answers[difference.identity] = [Found.of(each, sides) for each in known]
    return answers
