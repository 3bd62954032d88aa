"""A loader that is resumed within an epoch gives the batches that were still to come, and then the next epoch.

It is resumed as accelerate's documentation shows: `skip_first_batches` for that epoch, and the loader itself after it.
"""

from __future__ import annotations

from typing import Any, Callable

from accelerate import skip_first_batches
from torch.utils.data import IterableDataset

from laws.references.state_checks import check_same
from laws.subjects.loaders import Loader, epochs_of, indices_in, set_epoch


def law(subject: Loader) -> None:
    def resume(build: Callable[[], Any]) -> None:
        _, second, third = map(indices_in, epochs_of(build(), 3))
        done = 2 if len(second) > 2 else 0

        loader = build()
        if subject.shuffled_by == "state":
            list(loader)  # In place of restoring the generator.
        set_epoch(loader, 1)
        skipping = skip_first_batches(loader, done)
        check_same(indices_in(skipping), second[done:], f"after skipping {done} batches", name="rest_of_epoch")
        if not isinstance(loader.dataset, IterableDataset):
            check_same(len(loader) - len(skipping), done, "the batches taken off the length", name="length")
        set_epoch(loader, 2)
        check_same(indices_in(loader), third, "the epoch after", name="next_epoch")

    subject.on_each_rank(resume)
