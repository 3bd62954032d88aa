"""An adapter's weights, and the input, get the gradients that autograd finds for the method's published formula."""

from __future__ import annotations

from laws.references.adapter_checks import check_same_gradients, gradients_of
from laws.references.adapter_formulas import by_formula
from laws.subjects.adapter import Adapter, logits_of, score_of, trainable


def law(subject: Adapter) -> None:
    model = subject.trained()
    inputs = {name: x.requires_grad_() for name, x in subject.inputs().items() if x.is_floating_point()}
    tensors = {**trainable(model), **inputs}
    expected = gradients_of(score_of(logits_of(by_formula(subject, model, **inputs))), tensors)

    actual = gradients_of(subject.loss(model, **inputs), tensors)

    check_same_gradients(actual, expected, name="gradient")
