"""A few numbers that stand for a tensor.

A summary is an estimate of the norm, and up to four sums of the elements with fixed random signs. The sums are linear,
so the difference of two summaries estimates the distance between the tensors. They take one pass, and no random state.
"""

from __future__ import annotations

import ctypes
import hashlib
import math
import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Callable, Iterator

import torch

NOT_FINITE = [-1.0]
_WIDTH, _ROWS_AT_ONCE, _SUMS, _SAMPLED = 1024, 1024, 4, 4096
_SIGNS = 64 * _ROWS_AT_ONCE


def plain(value: Any) -> Any:
    """This rank's part of a tensor, sharing its memory where it can. None where there are no numbers to read."""
    if not isinstance(value, torch.Tensor) or isinstance(value, torch.nn.parameter.UninitializedTensorMixin):
        return None
    value = getattr(value, "_local_tensor", value)
    if is_traced(value) or value.is_meta or value.is_quantized or value.is_nested:
        return None
    value = value.data if type(value) in (torch.Tensor, torch.nn.Parameter) else value.data.as_subclass(torch.Tensor)
    value = value if value.layout == torch.strided else value.to_dense()
    if value.numel() and hasattr(value, "untyped_storage") and not value.untyped_storage().size():  # FSDP freed it.
        return None
    return torch.view_as_real(value.resolve_conj()) if value.is_complex() else value


def is_traced(tensor: Any) -> bool:
    """Whether it only stands for a tensor, as in torch.compile or vmap."""
    is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    return bool(is_wrapped or type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__)


def summary(tensor: Any, factor: float = 1.0) -> list[float]:
    flat = tensor.reshape(-1)
    count = flat.numel()
    rows, rest = divmod(count, _WIDTH)
    folded = torch.zeros(_WIDTH, dtype=torch.float32, device=flat.device)
    folded[:rest] = flat[rows * _WIDTH :]
    for first in range(0, rows, _ROWS_AT_ONCE):
        block = flat[first * _WIDTH : min(first + _ROWS_AT_ONCE, rows) * _WIDTH].view(-1, _WIDTH)
        start = first % _SIGNS
        # In place, which autocast leaves alone.
        folded.addmv_(block.float().t(), signs(flat.device)[start : start + len(block)])
    folded = folded.cpu().double()
    # Fewer sums for a small tensor, or its elements could be worked out from them.
    sums = _sum_signs()[: max(1, min(_SUMS, count // 4))].mv(folded).tolist()
    numbers = [factor * number for number in (math.sqrt(folded.dot(folded).item()), *sums)]
    return [float(f"{number:.8g}") for number in numbers] if all(map(math.isfinite, numbers)) else NOT_FINITE


def sample(tensor: Any) -> Any:
    """A copy of evenly spaced elements. An update is too small to show in the difference of two summaries."""
    return tensor.reshape(-1)[:: (tensor.numel() // _SAMPLED) | 1].to(torch.float32, copy=True)


def describe_data(tensor: Any) -> dict[str, Any]:
    """Numbers may differ by rounding. Token ids and labels must be the same, so a checksum is enough."""
    if tensor.is_floating_point():
        return {"shape": list(tensor.shape), "dtype": dtype_of(tensor), "summary": summary(tensor)}
    exact = tensor.to("cpu", torch.int64).contiguous()
    facts = {"checksum": zlib.crc32(memory_of(exact)), "ignored": int((exact == -100).sum())}
    return {"shape": list(tensor.shape), "dtype": dtype_of(tensor), **facts}


def dtype_of(tensor: Any) -> str:
    return str(tensor.dtype).replace("torch.", "")


def memory_of(tensor: Any) -> Any:
    """Of a contiguous tensor on the CPU. numpy may be missing, or not fit this torch."""
    return (ctypes.c_char * (tensor.numel() * tensor.element_size())).from_address(tensor.data_ptr())


@lru_cache(maxsize=None)
def signs(device: Any) -> Any:
    """The same on every machine and release, which no random generator promises."""
    bits = torch.frombuffer(bytearray(hashlib.shake_128(b"signs").digest(_SIGNS)), dtype=torch.uint8)
    return ((bits & 1).float() * 2 - 1).to(device)


@lru_cache(maxsize=None)
def _sum_signs() -> Any:
    return signs(torch.device("cpu"))[-_SUMS * _WIDTH :].view(_SUMS, _WIDTH).double()


def tensors_in(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor):
        yield path, value
    for key, item in _items(value):
        yield from tensors_in(item, f"{path}.{key}" if path else str(key))


def replace_tensors(value: Any, replacement: Callable[[str, Any], Any], path: str = "") -> Any:
    """Containers in which nothing is replaced stay the same objects."""
    if isinstance(value, torch.Tensor):
        return replacement(path, value)
    items = dict(_items(value))
    new = {
        key: replace_tensors(item, replacement, f"{path}.{key}" if path else str(key)) for key, item in items.items()
    }
    if all(new[key] is item for key, item in items.items()):
        return value
    kind: Any = type(value)
    if isinstance(value, Mapping):
        return kind(new)
    return kind(*new.values()) if hasattr(value, "_fields") else kind(new.values())


def _items(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value.items()
    return enumerate(value) if isinstance(value, (list, tuple)) else ()
