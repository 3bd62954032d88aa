"""Gradient checkpointing, switched on after the model is wrapped, leaves an adapter's gradients as they are."""

from __future__ import annotations

import torch

from fixtures.evidence import require
from laws.references.adapter_checks import check_same_gradients, gradients_of
from laws.subjects.adapter import Adapter, trainable


def law(subject: Adapter) -> None:
    model = subject.trained().train()
    torch.manual_seed(0)
    plain = gradients_of(subject.loss(model), trainable(model))

    for options in (None, {"use_reentrant": False}):
        model.gradient_checkpointing_enable(gradient_checkpointing_kwargs=options)
        require(model.is_gradient_checkpointing, "checkpointing is not on")
        torch.manual_seed(0)
        check_same_gradients(gradients_of(subject.loss(model), trainable(model)), plain, name="gradient")
