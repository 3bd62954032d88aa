"""While one step runs, compile what it will import, and then resolve and build the steps that may come next."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from torchrepro.bisect.ranges.range import Point
from torchrepro.environments.cache.build import is_built, provide
from torchrepro.environments.cache.bytecode import compile_changed
from torchrepro.environments.cache.disk import missing_torch
from torchrepro.environments.environment import Environment
from torchrepro.system.subprocesses import cores


@cache
def _spare_cores() -> threading.Semaphore:
    return threading.Semaphore(max(cores() - 1, 1))


@contextlib.contextmanager
def preparing(running: Environment, points: Sequence[Point]) -> Iterator[list[Future[None]]]:
    """What fails here fails again when its step is tested, and is reported then.

    A build that is under way at the end goes on by itself: the search may have no need of it.
    """
    is_over, spare_cores = threading.Event(), _spare_cores()

    def compile_imports() -> None:
        with spare_cores:
            if not is_over.is_set():
                compile_changed(running)

    def prepare(point: Point) -> None:
        if is_over.is_set():
            return
        lock = point.resolve()
        with spare_cores:
            # A build of torch takes gigabytes, too many for a step that may not come.
            if not (is_over.is_set() or is_built(lock) or missing_torch([lock])):
                with provide(lock, quiet=True, ahead=True):
                    pass

    threads = ThreadPoolExecutor(2)
    try:
        yield [threads.submit(compile_imports), *(threads.submit(prepare, point) for point in points)]
    finally:
        is_over.set()
        threads.shutdown(wait=False)
