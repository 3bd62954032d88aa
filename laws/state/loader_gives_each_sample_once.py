"""In every epoch, the ranks together get each sample once.

A loader may drop samples, or repeat them, only to even out its last round, and then all ranks take as many steps.
Where the order is fixed, each rank gets exactly the batches that are its turn.
"""

from __future__ import annotations

from laws.references.state_checks import check_same
from laws.subjects.loaders import Loader, epochs_of, indices_in


def law(subject: Loader) -> None:
    seen = subject.on_each_rank(lambda build: [indices_in(epoch) for epoch in epochs_of(build(), 2)])
    for size, ranks in seen.items():
        for epoch, batches in enumerate(zip(*ranks)):
            where = f"epoch {epoch} of {size} samples"
            samples = [index for of_rank in batches for batch in of_rank for index in batch]
            missing, repeated = size - len(set(samples)), len(samples) - len(set(samples))
            spare = subject.batch_size * subject.ranks - 1
            may_miss, may_repeat = spare * (subject.tail == "dropped"), spare * (subject.tail == "padded")
            check_same(missing, min(missing, may_miss), f"samples missing in {where}", name="missing")
            check_same(repeated, min(repeated, may_repeat), f"samples repeated in {where}", name="repeated")
            if subject.tail != "kept":
                steps = [len(of_rank) for of_rank in batches]
                check_same(steps, steps[:1] * subject.ranks, f"steps of each rank in {where}", name="steps")
            if subject.dealing:
                expected = subject.dealing(size, subject.batch_size, subject.ranks, subject.tail)
                check_same(list(batches), expected, where, name="batches")
