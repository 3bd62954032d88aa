"""A seed fixes the order of the rows, each generator's numbers and the weights. Another seed changes them."""

from __future__ import annotations

from fixtures.checks import check_equal
from laws.references.loop_checks import check_same_weights
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    shuffled = subject.where_possible(shuffle=True)
    plan, other_plan = subject.planned(seed=11, **shuffled), subject.planned(seed=0, **shuffled)
    first = subject.run(plan, noisy=True)

    again = subject.run(plan, noisy=True, stray_seed=1)
    check_equal(again.batches, like=lambda: first.batches, name="order")
    check_equal(again.draws, like=lambda: first.draws, name="random_numbers")
    check_same_weights(subject, again, like=first)

    other = subject.run(other_plan, noisy=True)
    changed = {name: a != b for name, a, b in zip(("python", "numpy", "torch"), first.draws[0], other.draws[0])}
    if shuffled:
        changed["order"] = other.batches != first.batches
    check_equal(changed, like=lambda: dict.fromkeys(changed, True), name="changed")
