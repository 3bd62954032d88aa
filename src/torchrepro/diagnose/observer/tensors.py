"""Cheap readings of tensors."""

from __future__ import annotations

import zlib
from typing import Any

import torch

from ...compare.recorder.summaries import memory_of, plain, tensors_in

_ROWS, _FEWEST_ELEMENTS = 256, 8


def dense(value: Any) -> Any:
    """As `plain`, but None for a sparse tensor, which may not fit into memory whole."""
    return plain(value) if isinstance(value, torch.Tensor) and value.layout == torch.strided else None


def checksum(tensor: Any, start: int = 0) -> int:
    on_cpu = tensor.cpu().contiguous()
    return zlib.crc32(memory_of(on_cpu), start) if on_cpu.numel() else start


def gradient_of(weight: Any) -> Any:
    """Of a sparse one, only the values."""
    gradient = weight.grad if weight.is_leaf else None
    return plain(gradient._values() if gradient is not None and gradient.is_sparse else gradient)


def gradient_norm(weight: Any) -> float | None:
    """Also what tells whether anything has touched a gradient: `.data.zero_()` leaves no other trace."""
    gradient = gradient_of(weight)
    if gradient is None:
        return None
    norm = float(torch.linalg.vector_norm(gradient, dtype=torch.promote_types(gradient.dtype, torch.float32)))
    # The squares of finite numbers can overflow.
    return float(gradient.abs().max()) if norm == float("inf") else norm


def first_float(value: Any) -> Any:
    return next((each for _, each in tensors_in(value) if each.is_floating_point() and dense(each) is not None), None)


def highest(tensor: Any) -> Any:
    """It shows NaN and infinity but for the minus infinity of a mask, and does not wait for a GPU."""
    return plain(tensor).amax() if tensor is not None and plain(tensor).numel() and tensor.element_size() > 1 else None


def resembles(given: Any, output: Any) -> bool:
    """Whether `given` varies by row as `output` does, through any activation, dropout or pooling between them."""
    if _FEWEST_ELEMENTS <= given.numel() == output.numel() <= _ROWS and _rises_with(given.flatten(), output.flatten()):
        return True  # Too few for a correlation to be sure.
    if min(given.dim(), output.dim()) < 2 or not output.numel():
        return False
    given, output = given[:_ROWS].float(), output[:_ROWS].float()
    pairs = [(given, output)]
    if output.dim() > 2 and given.numel() % (len(output) * output.shape[1]) == 0:  # An image's channels.
        pairs.append(tuple(each.reshape(*output.shape[:2], -1).mean(2) for each in (given, output)))
    if output.dim() == 3:  # A sequence.
        pairs += [(given, each) for each in (output[:, 0], output[:, -1], output.mean(1))]
    return any(_correlate(a, b) for a, b in pairs if len(a) == len(b) and a.numel() == b.numel())


def _rises_with(one: Any, other: Any) -> bool:
    ordered = one.float().cpu()[other.float().cpu().argsort()]
    return bool((ordered[1:] >= ordered[:-1]).all()) and len(ordered.unique()) > 2


def _correlate(one: Any, other: Any) -> bool:
    one, other = ((each - each.mean(0)).reshape(-1).cpu() for each in (one, other))
    return float((one * other).sum() / (one.norm() * other.norm())) > max(0.3, 3.5 / len(one) ** 0.5)
