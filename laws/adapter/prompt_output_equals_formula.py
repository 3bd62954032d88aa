"""A learned prompt gives the output and the loss of the plain model with the prompt's vectors put before the text."""

from __future__ import annotations

from laws.references.adapter_checks import check_output
from laws.references.prompt_formulas import prompted_by_formula
from laws.subjects.adapter import Adapter, logits_of


def law(subject: Adapter) -> None:
    model = subject.trained()
    expected = prompted_by_formula(subject, model)

    actual = model(**subject.inputs(with_tasks=True))

    check_output(logits_of(actual), logits_of(expected))
    check_output(actual.loss, expected.loss, name="loss")
