"""Summarise the gradients twice, after the backward pass and before the update, while reading most of them once."""

from __future__ import annotations

from typing import Any

import torch

from .summaries import NOT_FINITE, plain, sample, summary


class Gradients:
    def __init__(self, weights: dict[str, Any], scale: float) -> None:
        """`scale` is what a GradScaler has multiplied them by."""
        found = _gradients_of(weights)
        self.summaries = {name: summary(gradient, 1 / scale) for name, gradient in found.items()}
        self._samples = {name: sample(gradient) for name, gradient in found.items()}
        self._scale = scale

    def later(self, weights: dict[str, Any], scale: float) -> dict[str, list[float]]:
        """Their summaries now. Mostly all are as they were, or clipping has multiplied all by one number."""
        found = _gradients_of(weights)
        factor = self._common_factor(found)
        return {
            name: [number * (factor * self._scale / scale) for number in self.summaries[name]]
            if factor is not None and self._samples[name].any() and self.summaries[name] != NOT_FINITE
            else summary(gradient, 1 / scale)
            for name, gradient in found.items()
        }

    def _common_factor(self, found: dict[str, Any]) -> float | None:
        samples = {name: sample(gradient) for name, gradient in found.items()}
        if not samples or any(
            name not in self._samples or self._samples[name].shape != samples[name].shape for name in samples
        ):
            return None
        before, now = (torch.cat([each[name].cpu() for name in samples]).double() for each in (self._samples, samples))
        if torch.equal(before, now):
            return 1.0
        factor = float(now.norm() / before.norm())
        return (
            factor
            if 0 < factor < float("inf") and torch.allclose(now, factor * before, rtol=1e-6, atol=1e-30)
            else None
        )


def _gradients_of(weights: dict[str, Any]) -> dict[str, Any]:
    found = {name: plain(weight.grad) for name, weight in weights.items() if weight.is_leaf}
    return {name: gradient for name, gradient in found.items() if gradient is not None}
