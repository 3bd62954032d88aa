"""Most of a run is its imports. So while one runs, start the one that is expected next."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any

from torchrepro.bisect.lookahead import preparing
from torchrepro.bisect.ranges.range import Point
from torchrepro.bisect.targets import Started, StartsEarly
from torchrepro.corpus.outcomes import Outcome
from torchrepro.environments.cache.build import provide
from torchrepro.environments.cache.bytecode import share_bytecode
from torchrepro.environments.cache.disk import missing_torch
from torchrepro.environments.cache.integrity import require_unchanged
from torchrepro.environments.lock import Lock
from torchrepro.errors import CouldNotRun, TorchreproError

Attempt = tuple[Point, int]
"""A point, and which repeat of it."""


@dataclass(frozen=True)
class _Run:
    identity: tuple[str, int]
    started: Started
    resources: contextlib.ExitStack


class EarlyStarts:
    def __init__(self, target: StartsEarly, has_outcome: Callable[[Lock, int], bool]) -> None:
        self._target, self._has_outcome = target, has_outcome
        self._expected: deque[Attempt] = deque()
        self._next: _Run | None = None

    @contextlib.contextmanager
    def expecting(self, attempts: Iterable[Attempt]) -> Iterator[None]:
        """In that order. One that was started, and does not come after all, is ended."""
        self._expected.extend(attempts)
        try:
            yield
        finally:
            self._expected.clear()
            self._end_next()

    def run(self, lock: Lock, attempt: int, then: Sequence[Point]) -> Outcome:
        run = self._take_next(lock, attempt) or self._start(lock, attempt, early=False)
        outcome = run.started.outcome
        with run.resources, preparing(then) as builds:
            run.started.give_turn()
            for build in builds:  # They have the spare core first.
                either: list[Future[Any]] = [build, outcome]
                wait(either, return_when=FIRST_COMPLETED)
            while self._expected and not (self._next or outcome.done()):
                self._start_next(run)
            return outcome.result()

    def _start_next(self, current: _Run) -> None:
        point, attempt = self._expected.popleft()
        with contextlib.suppress(TorchreproError):  # It fails again in its turn, and is reported then.
            lock = point.resolve()
            if not (
                (lock.key, attempt) == current.identity or self._has_outcome(lock, attempt) or missing_torch([lock])
            ):
                self._next = self._start(lock, attempt, early=True)

    def _start(self, lock: Lock, attempt: int, *, early: bool) -> _Run:
        with contextlib.ExitStack() as resources:
            environment = resources.enter_context(provide(lock, quiet=True, ahead=early))
            if early:
                share_bytecode(lock, environment.folder, early=True)
            started = resources.enter_context(self._target.start(environment))
            return _Run((lock.key, attempt), started, resources.pop_all())

    def _take_next(self, lock: Lock, attempt: int) -> _Run | None:
        if self._next and self._next.identity == (lock.key, attempt):
            environment = self._next.started.workspace.environment
            with contextlib.suppress(CouldNotRun):
                require_unchanged(environment)  # The run before may have written to a file that they share.
                share_bytecode(lock, environment.folder)
                run, self._next = self._next, None
                return run
        self._end_next()
        return None

    def _end_next(self) -> None:
        run, self._next = self._next, None
        if run:
            with contextlib.suppress(CouldNotRun):
                run.resources.close()
