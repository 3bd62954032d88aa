"""An adapted model gives the output, and the loss, that the method's published formula gives for the same weights."""

from __future__ import annotations

from laws.references.adapter_checks import check_output
from laws.references.adapter_formulas import by_formula, penalty_by_formula
from laws.subjects.adapter import Adapter, logits_of


def law(subject: Adapter) -> None:
    model = subject.trained()
    expected = by_formula(subject, model)

    actual = model(**subject.inputs())

    check_output(logits_of(actual), logits_of(expected))
    if hasattr(expected, "loss"):
        check_output(actual.loss, expected.loss + penalty_by_formula(subject, model), name="loss")
