"""Cheap readings of tensors."""

from __future__ import annotations

import zlib
from typing import Any

import torch

from ...compare.recorder.summaries import memory_of, plain, tensors_in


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
    return next((each for _, each in tensors_in(value) if each.is_floating_point() and plain(each) is not None), None)


def highest(tensor: Any) -> Any:
    """It shows NaN and infinity but for the minus infinity of a mask, and does not wait for a GPU."""
    return plain(tensor).amax() if tensor is not None and plain(tensor).numel() and tensor.element_size() > 1 else None
