"""Gradient checkpointing changes no gradient, with dropout too, and keeps fewer tensors for the backward pass."""

from __future__ import annotations

import torch

from fixtures.checks import check_equal, check_gradients
from fixtures.evidence import require
from laws.subjects.architectures import Architecture


def law(subject: Architecture) -> None:
    plain, checkpointed = subject.new(dropout=True), subject.new(dropout=True)
    require(plain.supports_gradient_checkpointing, "the model does not offer gradient checkpointing")
    checkpointed.gradient_checkpointing_enable()
    kept_by_plain, kept = _backward(subject, plain), _backward(subject, checkpointed)
    check_gradients(checkpointed, like=lambda: plain)
    check_equal(kept < kept_by_plain, like=lambda: True, name="keeps_less")


def _backward(subject: Architecture, model: torch.nn.Module) -> int:
    """Returns how many tensors the forward pass kept for it."""
    batch, kept = subject.batch(lengths=[12, 7]), []
    torch.manual_seed(2)
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: kept.append(1) or tensor, lambda tensor: tensor):
        loss = subject.loss(model, batch)
    loss.backward()
    return len(kept)
