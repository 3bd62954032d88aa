"""The gradients of an adapter's weights, and of the input, are the slopes of what the forward pass computes."""

from __future__ import annotations

from laws.references.adapter_checks import check_slopes, gradients_of
from laws.subjects.adapter import Adapter, trainable


def law(subject: Adapter) -> None:
    model = subject.in_float64()
    inputs = {name: x.double().requires_grad_() for name, x in subject.inputs().items() if x.is_floating_point()}
    tensors = {**trainable(model), **inputs}

    gradients = gradients_of(subject.loss(model, **inputs), tensors)

    check_slopes(gradients, tensors, lambda: subject.loss(model, **inputs), name="gradient")
