"""A new optimizer that loads the state of another goes on exactly as that one would have."""

from __future__ import annotations

from laws.references.state_checks import check_moves, through_a_file
from laws.subjects.optimizers import OPTIMIZER_STEPS, Optimizer


def law(subject: Optimizer) -> None:
    unbroken = subject.moves(subject.trained())
    for stop in (0, 3):
        weights = subject.weights()
        first = subject.build(weights)
        subject.train(weights, first, OPTIMIZER_STEPS[:stop])
        weights, state = through_a_file(weights), through_a_file(first.state_dict())

        second = subject.build(weights)
        second.load_state_dict(state)
        subject.train(weights, second, OPTIMIZER_STEPS[stop:])
        check_moves(subject.moves(weights), lambda: unbroken, tolerance=1e-6, name="restored")
