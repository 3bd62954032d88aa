"""Checks that the laws on optimizers, schedulers, loaders and collators share."""

from __future__ import annotations

import inspect
import io
from typing import Any, Callable, Sequence

import torch
from torch import Tensor

from fixtures.evidence import check, require


def through_a_file(state: Any) -> Any:
    """What a checkpoint gives back: equal, and sharing nothing with the original."""
    file = io.BytesIO()
    torch.save(state, file)
    file.seek(0)
    trusted = {"weights_only": False} if "weights_only" in inspect.signature(torch.load).parameters else {}
    return torch.load(file, **trusted)


@check
def check_moves(moves: Sequence[Tensor], like: Callable[[], Sequence[Tensor]], tolerance: float) -> str | None:
    expected = like()
    require(all(0 < float(move.norm()) < float("inf") for move in expected), "a weight of the reference did not move")
    for index, (move, right) in enumerate(zip(moves, expected)):
        error = float((move - right).norm() / right.norm())
        if not error <= tolerance:
            return f"the move of weight {index}, of shape {tuple(right.shape)}, is {error:.2%} off"
    return None


@check
def check_rates(rates: dict[int, list[float]], like: Callable[[int], Sequence[float]]) -> str | None:
    """Compare the values of every parameter group, step by step."""
    require(any(any(like(step)) for step in rates), "the reference is zero at every step")
    for step, values in rates.items():
        expected = list(like(step))
        if len(values) != len(expected) or not all(abs(a - b) <= 1e-9 + 1e-6 * b for a, b in zip(values, expected)):
            return f"at step {step} the groups have {_rounded(values)}, not {_rounded(expected)}"
    return None


@check
def check_same(value: Any, expected: Any, where: str) -> str | None:
    """For plain values, which may be empty."""
    return None if value == expected else f"{where}: {value!r:.300}, where it should be {expected!r:.300}"


def _rounded(values: Sequence[float]) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
