"""Evaluations run in eval mode with no gradients, and training goes on as it would have without them."""

from __future__ import annotations

from fixtures.checks import check_equal
from laws.references.loop_checks import check_same_weights
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    # A DataLoader draws a seed from torch's generator, so any evaluation may change a shuffle that uses it too.
    options = {"rows": 28, **subject.where_possible(accumulation=2, shuffle=False)}
    evaluated = subject.run(subject.planned(evaluate_every=1, **options))
    undisturbed = subject.run(subject.planned(evaluate_every=0, **options))

    check_same_weights(subject, evaluated, like=undisturbed)
    modes = {("training", "train"), ("held-out", "eval, no gradients")}
    check_equal(sorted(evaluated.modes), like=lambda: sorted(modes), name="modes")
