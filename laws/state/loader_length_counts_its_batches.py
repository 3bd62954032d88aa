"""`len(loader)` is the number of batches that it gives, on every rank. Schedules are planned with it."""

from __future__ import annotations

from laws.references.state_checks import check_same
from laws.subjects.loaders import Loader


def law(subject: Loader) -> None:
    counts = subject.on_each_rank(lambda build: (len(build()), sum(1 for _ in build())))
    for size, ranks in counts.items():
        lengths, batches = zip(*ranks)
        check_same(lengths, batches, f"the length on each rank, for {size} samples", name="length")
