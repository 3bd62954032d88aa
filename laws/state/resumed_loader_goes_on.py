"""A loader that is resumed within an epoch gives the batches that were still to come, and then the next epoch.

It is resumed as accelerate's documentation shows: `skip_first_batches` for that epoch, and the loader itself after it.
"""

from __future__ import annotations

from typing import Any, Callable

from accelerate import skip_first_batches

from laws.references.state_checks import check_same
from laws.subjects.loaders import Loader, epochs_of, indices_in, set_epoch


def law(subject: Loader) -> None:
    def both_ways(build: Callable[[], Any]) -> tuple[Any, Any]:
        _, second, third = map(indices_in, epochs_of(build(), 3))
        done = 2 if len(second) > 2 else 0

        loader = build()
        if subject.shuffled_by == "state":
            list(loader)  # In place of restoring the generator.
        set_epoch(loader, 1)
        rest = indices_in(skip_first_batches(loader, done))
        set_epoch(loader, 2)
        return (rest, indices_in(loader)), (second[done:], third)

    for size, ranks in subject.on_each_rank(both_ways).items():
        for rank, (resumed, unbroken) in enumerate(ranks):
            check_same(resumed[0], unbroken[0], f"rank {rank}, of {size} samples", name="rest_of_epoch")
            check_same(resumed[1], unbroken[1], f"rank {rank}, of {size} samples", name="next_epoch")
