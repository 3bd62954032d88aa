"""Checks that the adapter laws share."""

from __future__ import annotations

from typing import Callable, Mapping

import torch
from torch import Tensor

from fixtures.evidence import check, require


@check
def check_output(actual: Tensor, expected: Tensor) -> str | None:
    """Rounding in float32 stays near 1e-6 of the output, and a trained adapter changes it by more than 1e-2."""
    require(0 < expected.norm() < float("inf"), "the expected output is zero or not finite")
    if actual.shape != expected.shape:
        return f"the shape is {tuple(actual.shape)}, not {tuple(expected.shape)}"
    error = float((actual.detach().double() - expected.detach()).norm() / expected.detach().norm())
    return None if error < 2e-4 else f"{error:.2%} off"


@check
def check_same_gradients(actual: Mapping[str, Tensor], expected: Mapping[str, Tensor]) -> str | None:
    largest = max((float(gradient.norm()) for gradient in expected.values()), default=0.0)
    require(largest > 0, "every expected gradient is zero")
    for name, gradient in expected.items():
        # Some gradients are zero but for rounding, and have no scale of their own.
        error = float((actual[name].double() - gradient).norm()) / max(float(gradient.norm()), 0.01 * largest)
        if not error < 2e-3:
            return f"{name} is {error:.1%} off" if actual[name].any() else f"{name} got none"
    return None


@check
def check_none(offenders: list[str], complaint: str) -> str | None:
    return f"{', '.join(offenders)} {complaint}" if offenders else None


def gradients_of(loss: Tensor, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """By backward(), as in training. Zeros stand for a gradient that never arrives."""
    for tensor in tensors.values():
        tensor.grad = None
    loss.backward()
    return {name: torch.zeros_like(each) if each.grad is None else each.grad for name, each in tensors.items()}


@check
def check_slopes(
    gradients: Mapping[str, Tensor], tensors: Mapping[str, Tensor], loss: Callable[[], Tensor]
) -> str | None:
    """Compare each gradient with central differences of the loss, along itself and along a random direction."""
    largest = max((float(gradient.norm()) for gradient in gradients.values()), default=0.0)
    require(largest > 0, "every gradient is zero")
    random = torch.Generator().manual_seed(0)
    for name, gradient in gradients.items():
        size = float(gradient.norm())
        directions = [torch.randn(gradient.shape, generator=random).to(gradient.dtype)]
        for direction in directions + ([gradient / size] if size else []):
            slope = _slope(loss, tensors[name], direction)
            error = abs(float((gradient * direction).sum()) - slope) / max(size, 0.05 * largest)
            if not error < 0.02:
                return f"the gradient of {name} is {error:.1%} off" if size else f"{name} got no gradient"
    return None


@torch.no_grad()
def _slope(loss: Callable[[], Tensor], tensor: Tensor, direction: Tensor) -> float:
    # Not smaller, since some methods compute in float32 whatever the dtype of the model.
    step, start, losses = 3e-4, tensor.clone(), []
    for sign in (1, -1):
        tensor.copy_(start + sign * step * direction)
        losses.append(float(loss()))
    tensor.copy_(start)
    return (losses[0] - losses[1]) / (2 * step)
