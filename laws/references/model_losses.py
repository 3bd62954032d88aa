"""The losses that the heads of transformers promise, from their formulas."""

from __future__ import annotations

from torch import Tensor


def mean_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Over the labels that are not -100."""
    counted = labels != -100
    scores = logits[counted].double()
    return (scores.logsumexp(-1) - scores.gather(-1, labels[counted][:, None])[:, 0]).mean()


def mean_binary_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    chance = logits.double().sigmoid()
    return -(labels * chance.log() + (1 - labels) * (1 - chance).log()).mean()


def mean_squared_error(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.double() - labels).pow(2).mean()
