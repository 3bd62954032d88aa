"""Most of a run is its imports. So while one runs, start the one that is expected next."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from torchrepro.bisect.lookahead import preparing
from torchrepro.bisect.ranges.range import Point
from torchrepro.bisect.targets import WorkspaceTarget
from torchrepro.corpus.outcomes import Outcome
from torchrepro.environments.cache.build import provide
from torchrepro.environments.cache.bytecode import share_bytecode
from torchrepro.environments.cache.disk import missing_torch
from torchrepro.environments.cache.integrity import require_unchanged
from torchrepro.environments.lock import Lock
from torchrepro.errors import CouldNotRun, TorchreproError
from torchrepro.runner.gpus import may_have_gpus
from torchrepro.runner.workspace import Workspace
from torchrepro.system.subprocesses import cores

Attempt = tuple[Point, int]
"""A point, and which repeat of it."""


def has_room_for_two() -> bool:
    """Some libraries take memory on a GPU as they are imported, which the step before may need."""
    return cores() > 1 and not may_have_gpus()


@dataclass(frozen=True)
class _Run:
    lock: Lock
    attempt: int
    workspace: Workspace
    outcome: Future[Outcome]
    resources: contextlib.ExitStack
    """Closing them ends the run."""


class EarlyStarts:
    def __init__(self, target: WorkspaceTarget, has_outcome: Callable[[Lock, int], bool]) -> None:
        self._target, self._has_outcome = target, has_outcome
        self._expected: deque[Attempt] = deque()
        self._next: _Run | None = None

    def expect(self, attempts: Iterable[Attempt]) -> None:
        """In that order. One that was started, and does not come after all, is ended."""
        self._expected = deque(attempts)

    def run(self, lock: Lock, attempt: int, then: Sequence[Point]) -> Outcome:
        started_early = self._take_next(lock, attempt)
        run = started_early or self._start(lock, attempt, early=False)
        with run.resources, preparing(run.workspace.environment, then) as jobs:
            run.workspace.turn.touch()
            for job in jobs:  # They have the spare core first.
                either: list[Future[Any]] = [job, run.outcome]
                wait(either, return_when=FIRST_COMPLETED)
            if not run.outcome.done():
                self._start_next(run)
            outcome = run.outcome.result()
        if (started_early or self._next) and (outcome.killed or outcome.on_import):
            # There may have been too little memory for two.
            self.close()
            with provide(lock, quiet=True) as environment:
                return self._target.run(environment)
        return outcome

    def close(self) -> None:
        run, self._next = self._next, None
        if run:
            with contextlib.suppress(CouldNotRun):
                run.resources.close()

    def _start_next(self, current: _Run) -> None:
        with contextlib.suppress(TorchreproError, OSError):  # It fails again in its turn, and is reported then.
            while self._expected:
                point, attempt = self._expected.popleft()
                lock = point.resolve()
                is_current = lock.key == current.lock.key
                if not (self._has_outcome(lock, attempt) or (is_current and attempt == current.attempt)):
                    # An environment that is in use must not be built again, as it is if its run has written to it.
                    if not (is_current or missing_torch([lock])):
                        self._next = self._start(lock, attempt, early=True)
                    return

    def _start(self, lock: Lock, attempt: int, *, early: bool) -> _Run:
        with contextlib.ExitStack() as resources:
            environment = resources.enter_context(provide(lock, quiet=True, ahead=early))
            if early:
                share_bytecode(lock, environment.folder, early=True)
            workspace = resources.enter_context(self._target.open(environment))
            thread = resources.enter_context(ThreadPoolExecutor(1))
            resources.callback(workspace.stop)
            return _Run(lock, attempt, workspace, thread.submit(self._target.run_in, workspace), resources.pop_all())

    def _take_next(self, lock: Lock, attempt: int) -> _Run | None:
        run = self._next
        if run and (run.lock.key, run.attempt) == (lock.key, attempt):
            with contextlib.suppress(CouldNotRun):
                require_unchanged(run.workspace.environment)  # The run before may have written to a file of both.
                share_bytecode(lock, run.workspace.environment.folder)
                self._next = None
                return run
        self.close()
        return None
