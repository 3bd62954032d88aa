"""Test the target at a point of a range, and remember the outcome for good."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from torchrepro.bisect.early_start import Attempt, EarlyStarts, has_room_for_two
from torchrepro.bisect.lookahead import preparing
from torchrepro.bisect.ranges.range import Point
from torchrepro.bisect.script_inputs import digest
from torchrepro.bisect.search import find_changes, first_positions
from torchrepro.bisect.targets import Target, WorkspaceTarget
from torchrepro.corpus.libraries import LIBRARIES, distribution_in_use
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.environments.cache.build import provide
from torchrepro.environments.cache.disk import announce_downloads
from torchrepro.environments.cache_folders import cache_folder
from torchrepro.environments.lock import Lock
from torchrepro.errors import CouldNotRun, MachineFault
from torchrepro.system.console import one_line, tell
from torchrepro.system.files import write_text

_OUTCOME_JSON = TypeAdapter(Outcome)


@dataclass(frozen=True)
class Step:
    point: Point
    lock: Lock | None
    outcome: Outcome
    key: str | None
    """What steps are compared by, as the target gives it. None where the point is untestable."""
    fails_to_import: bool = False

    @property
    def pins(self) -> dict[str, str]:
        return self.lock.pins if self.lock else {}


@dataclass(frozen=True)
class Boundary:
    before: Step
    after: Step
    hidden: tuple[Point, ...] = ()
    """The untestable points between the two."""


class Evaluator:
    def __init__(self, target: Target, *, rerun: bool = False, looks_ahead: bool = True) -> None:
        self.target, self._rerun, self._looks_ahead = target, rerun, looks_ahead
        self._outcomes: dict[tuple[str, int], Outcome] = {}
        self._end_keys: set[str | None] = set()
        """The keys of the two ends. A failure to import counts only if it is among them."""
        self.log: list[Step] = []
        """One step for each environment and attempt."""
        self.remembered = 0
        self._early: EarlyStarts | None = None
        if looks_ahead and isinstance(target, WorkspaceTarget) and target.starts_early and has_room_for_two():
            self._early = EarlyStarts(target, self._has_outcome)

    def expect(self, attempts: Iterable[Attempt]) -> None:
        """The tests that will probably come next, in their order."""
        if self._early:
            self._early.expect(attempts)

    def close(self) -> None:
        """End a test that was expected and did not come."""
        if self._early:
            self._early.close()

    def test_ends(self, points: Sequence[Point]) -> tuple[Step, Step]:
        # The first run compiles the libraries, which leaves time to prepare several steps.
        early = [points[each] for each in first_positions(len(points), 2)]
        self.expect([(points[-1], 0)])
        first = self.test(points[0], is_end=True, then=[points[-1], *early])
        ends = first, self.test(points[-1], is_end=True, then=early)
        self._end_keys = {end.key for end in ends}
        return ends

    def search(self, points: Sequence[Point], *, scan: bool = False) -> list[Boundary]:
        steps: dict[int, Step] = {}
        following: list[int] = []

        def test(position: int, left: int) -> str | None:
            if position - 1 in steps and position + 1 in steps:
                self.expect([(points[position - 1], 1)])  # As likely as not, the first repeat.
            steps[position] = self.test(points[position], left=left, then=[points[each] for each in following])
            following.clear()
            return steps[position].key

        self.expect((point, 0) for point in (points[-1], *(points[1:-1] if scan else ())))
        changes = find_changes(len(points), test, scan=scan, ahead=following.extend)
        return [Boundary(steps[low], steps[high], tuple(points[low + 1 : high])) for low, high in changes]

    def test(
        self,
        point: Point,
        *,
        attempt: int = 0,
        left: int | None = None,
        is_end: bool = False,
        then: Sequence[Point] = (),
    ) -> Step:
        """`then` are the points that may come next."""
        lock, is_remembered, is_repeated = None, False, False
        try:
            lock = point.resolve()
            is_repeated = (lock.key, attempt) in self._outcomes
            if not is_repeated:
                self._outcomes[lock.key, attempt], is_remembered = self._outcome(lock, attempt, then)
            outcome = self._outcomes[lock.key, attempt]
        except MachineFault:
            raise
        except CouldNotRun as error:
            outcome = Outcome(Kind.ERROR, one_line(str(error)))
        step = self._judge(point, lock, outcome, is_end)
        if not is_repeated:
            self.log.append(step)
            self.remembered += is_remembered
            text = f"untestable: {outcome.message}" if step.key is None else str(outcome)
            notes = ["yanked"] * point.yanked + ["again"] * bool(attempt) + ["remembered"] * is_remembered
            notes += [f"about {left} to go"] * bool(left)
            remark = f" ({', '.join(notes)})" if notes else ""
            tell(f"[{len(self.log)}] {point.label}{remark}: {text[:200]}")
        return step

    def _judge(self, point: Point, lock: Lock | None, outcome: Outcome, is_end: bool) -> Step:
        key, fails_to_import = self.target.key(outcome), self.target.fails_to_import(outcome)
        counts = is_end or key in self._end_keys or not fails_to_import
        return Step(point, lock, outcome, key if counts else None, fails_to_import)

    def _outcome(self, lock: Lock, attempt: int, then: Sequence[Point]) -> tuple[Outcome, bool]:
        """With whether it was remembered."""
        if outcome := self._recall(lock, attempt):
            return outcome, True
        announce_downloads([lock])
        if self._early:
            outcome = self._early.run(lock, attempt, then)
        else:
            with (
                provide(lock, quiet=True) as environment,
                preparing(environment, then) if self._looks_ahead else contextlib.nullcontext(),
            ):
                outcome = self.target.run(environment)
        # An error, or a kill for lack of memory, may be the machine's, and deserves another try next time.
        if self.target.fingerprint and (outcome.kind.is_judged or outcome.on_import) and not outcome.killed:
            with contextlib.suppress(CouldNotRun):  # It holds, even if it cannot be remembered.
                write_text(self._path(lock, attempt), _OUTCOME_JSON.dump_json(outcome).decode())
        return outcome, False

    def _has_outcome(self, lock: Lock, attempt: int) -> bool:
        return (lock.key, attempt) in self._outcomes or self._recall(lock, attempt) is not None

    def _recall(self, lock: Lock, attempt: int) -> Outcome | None:
        with contextlib.suppress(OSError, ValueError):
            if self.target.fingerprint and not self._rerun:
                return _OUTCOME_JSON.validate_json(self._path(lock, attempt).read_bytes())
        return None

    def _path(self, lock: Lock, attempt: int) -> Path:
        in_use = {distribution_in_use(library.name, lock.pins, lock.spec.named) or "" for library in LIBRARIES}
        return cache_folder("outcomes") / digest(repr((self.target.fingerprint, lock.key, sorted(in_use), attempt)))
