"""A loader that shuffles has a new order in every epoch, and the same orders when it is built again from its seed.

If the epoch's number fixes the order, a new loader that is set to an epoch gives that epoch's order.
"""

from __future__ import annotations

from typing import Any, Callable

from fixtures.evidence import require
from laws.references.state_checks import check_same
from laws.subjects.loaders import Loader, epochs_of, indices_in, set_epoch


def law(subject: Loader) -> None:
    require(subject.shuffled_by, "this loader does not shuffle")

    def orders(build: Callable[[], Any]) -> tuple[Any, Any]:
        first = [indices_in(epoch) for epoch in epochs_of(build(), 3)]
        again = build()
        if subject.shuffled_by == "state":
            return first, indices_in(epochs_of(again, 3)[2])
        set_epoch(again, 2)
        return first, indices_in(again)

    for size, ranks in subject.on_each_rank(orders).items():
        for first, again in ranks:
            check_same(again, first[2], f"the third epoch of {size} samples, in a new loader", name="same_order")
            if size > 12:  # Fewer could repeat by chance.
                check_same(len(set(map(str, first))), 3, f"orders in 3 epochs of {size} samples", name="new_order")
