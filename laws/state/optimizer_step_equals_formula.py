"""An optimizer moves the weights as its published algorithm does.

Two parameter groups have different rates, and one weight misses a gradient on the way.
"""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.state_checks import check_moves
from laws.subjects.optimizers import Optimizer


def law(subject: Optimizer) -> None:
    require(subject.formula, "no formula is written for this optimizer")
    moves = subject.moves(subject.trained())
    check_moves(moves, lambda: subject.moves(subject.trained_by_formula()), subject.tolerance, name="update")
