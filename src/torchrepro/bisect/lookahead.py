"""While one step runs, resolve and build those that may come next."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from torchrepro.bisect.ranges.range import Point
from torchrepro.environments.cache.build import is_built, provide
from torchrepro.environments.cache.disk import missing_torch


@contextlib.contextmanager
def preparing(points: Sequence[Point]) -> Iterator[None]:
    """What fails here fails again when its step is tested, and is reported then."""
    is_over = threading.Event()

    def prepare(point: Point) -> None:
        lock = point.resolve()
        # A build of torch takes gigabytes, too many for a step that may not come.
        if not (is_over.is_set() or is_built(lock) or missing_torch([lock])):
            with provide(lock, quiet=True):
                pass

    with ThreadPoolExecutor(2) as threads:
        for point in points:
            threads.submit(prepare, point)
        try:
            yield
        finally:
            is_over.set()
