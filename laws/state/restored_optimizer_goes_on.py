"""A new optimizer that loads the state of another goes on exactly as that one would have."""

from __future__ import annotations

from laws.references.state_checks import check_moves, through_a_file
from laws.subjects.optimizers import OPTIMIZER_STEPS, Optimizer


def law(subject: Optimizer) -> None:
    weights = subject.weights()
    first = subject.build(weights)
    subject.train(weights, first, OPTIMIZER_STEPS[:3])
    copies, state = through_a_file((weights, first.state_dict()))
    subject.train(weights, first, OPTIMIZER_STEPS[3:])

    second = subject.build(copies)
    second.load_state_dict(state)
    subject.train(copies, second, OPTIMIZER_STEPS[3:])
    check_moves(subject.moves(copies), like=lambda: subject.moves(weights), tolerance=1e-6, name="restored")
