"""Tell when random numbers were drawn, and take them out of a run in order to see what else differs."""

from __future__ import annotations

import functools
import random
import sys
import zlib
from typing import Any

import torch

from .summaries import memory_of
from .track import Track

_RATES = {
    # The position and the name of the rate of dropout.
    **dict.fromkeys(("dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout"), (1, "p")),
    "scaled_dot_product_attention": (4, "dropout_p"),
    "multi_head_attention_forward": (10, "dropout_p"),
}


def random_state() -> int:
    """Changes whenever torch or numpy draws from its global generator. Libraries draw from Python's for other ends."""
    checksum = 0
    for generator in _generators():
        state = generator.get_state()
        checksum = zlib.crc32(memory_of(state), checksum)
    if "numpy.random" in sys.modules:
        state = sys.modules["numpy.random"].get_state(legacy=False)["state"]
        checksum ^= zlib.crc32(repr((state.get("pos"), int(state.get("key", [0])[0]))).encode())
    return checksum


def share_random_state(track: Track, key: str) -> None:
    for number, generator in enumerate(_generators()):
        track.keep(f"{key} random {number}", generator.get_state())
        old = track.fetch(f"{key} random {number}")
        if old is not None:
            generator.set_state(old)
    # Both runs take the same seed here, which is as good as the same state.
    random.seed(key)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(zlib.crc32(key.encode()))


def _generators() -> list[Any]:
    on_gpu = [torch.cuda.default_generators[torch.cuda.current_device()]] if torch.cuda.is_initialized() else []
    return [torch.default_generator, *on_gpu]


def switch_dropout_off() -> None:
    for name, (position, keyword) in _RATES.items():
        if hasattr(torch.nn.functional, name):
            setattr(torch.nn.functional, name, _without_rate(getattr(torch.nn.functional, name), position, keyword))
    initialise = torch.nn.RNNBase.__init__

    @functools.wraps(initialise)
    def without_dropout(layer: Any, *args: Any, **kwargs: Any) -> None:
        """A recurrent layer draws its masks in compiled code."""
        initialise(layer, *args, **kwargs)
        layer.dropout = 0.0

    torch.nn.RNNBase.__init__ = without_dropout


def _without_rate(function: Any, position: int, keyword: str) -> Any:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) > position:
            return function(*args[:position], 0.0, *args[position + 1 :], **kwargs)
        return function(*args, **{**kwargs, keyword: 0.0})

    return call


def initialise_apart() -> None:
    """Give initialisers a generator of their own, so that a changed one does not shift what is drawn after it."""
    generator = torch.Generator().manual_seed(0)

    def apart(method: Any) -> Any:
        def call(tensor: Any, *args: Any, **kwargs: Any) -> Any:
            if tensor.device.type == "cpu" and kwargs.get("generator") is None:
                kwargs["generator"] = generator
            return method(tensor, *args, **kwargs)

        return call

    for name in ("normal_", "uniform_"):
        setattr(torch.Tensor, name, apart(getattr(torch.Tensor, name)))
