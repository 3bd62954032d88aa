"""With `foreach=True` or `fused=True`, an optimizer moves the weights as its plain loop over them does."""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.state_checks import check_moves
from laws.subjects.optimizers import Optimizer


def law(subject: Optimizer) -> None:
    require(subject.accepts("foreach"), "this optimizer has only one implementation")
    plain = subject.moves(subject.trained(foreach=False))
    # Fused kernels are documented not to take sparse gradients.
    for way in filter(subject.accepts, ["foreach"] if subject.sparse else ["foreach", "fused"]):
        check_moves(subject.moves(subject.trained(**{way: True})), lambda: plain, subject.tolerance, name=way)
