"""Note the epochs of each loader and, in a worker, its samples and random generators."""

from __future__ import annotations

import inspect
import os
import pickle
import random
import sys
import weakref
import zlib
from collections.abc import Mapping
from typing import Any, Iterator

import torch
from torch.utils.data import DistributedSampler

from .facts import Epoch, Facts, Worker
from .places import is_users, now
from .tensors import checksum, dense

_MOST_EPOCHS, _MOST_SAMPLES = 64, 256
_DEPTH = 4
"""How far into a data set's attributes we look for generators."""


class Loaders:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._loaders: dict[int, tuple[Any, list[Epoch]]] = {}
        self._current: Epoch | None = None

    def note_batch(self, iterator: Any) -> None:
        batches = iterator._index_sampler
        if not hasattr(batches, "__weakref__"):
            return
        reference, epochs = self._loaders.get(id(batches), (None, []))
        if reference is None or reference() is not batches:
            if len(self._facts.loaders) >= _MOST_EPOCHS:
                return
            epochs = []
            self._loaders[id(batches)] = (weakref.ref(batches), epochs)
            self._facts.loaders.append(epochs)
        if not epochs or (iterator._num_yielded == 1 and len(epochs) < _MOST_EPOCHS):
            sampler = getattr(batches, "sampler", batches)
            is_seeded = getattr(type(sampler), "__iter__", None) is DistributedSampler.__iter__ and sampler.shuffle
            length, seed = (len(batches), sampler.seed + sampler.epoch) if is_seeded else (None, None)
            epochs.append(Epoch(now(self._facts), length, seed))
        self._current = epochs[-1]
        self._current.batches += 1

    def note_backward(self) -> None:
        if self._current:
            self._current.backward_passes += 1


def new_worker(info: Any) -> Worker:
    dataset = info.dataset
    while isinstance(dataset, torch.utils.data.Subset):
        dataset = dataset.dataset
    is_stream = isinstance(dataset, torch.utils.data.IterableDataset)
    method = getattr(type(dataset), "__iter__" if is_stream else "__getitem__", None)
    code = method.__code__ if inspect.isfunction(method) else None
    place = f"{os.path.abspath(code.co_filename)}:{code.co_firstlineno}" if code and is_users(code.co_filename) else ""
    return Worker(f"{os.getppid()} {info.seed - info.id}", type(dataset).__name__, place)


def generator_states(dataset: Any) -> dict[str, int]:
    """Of the global generators, the data set's own, and those in the module that defines it."""
    found = {"torch": torch.default_generator, "random": vars(random)["_inst"]}
    if "numpy.random" in sys.modules:
        found["numpy.random"] = sys.modules["numpy.random"].mtrand._rand
    module = sys.modules.get(type(dataset).__module__)
    if module and is_users(getattr(module, "__file__", None) or ""):
        found.update({name: each for name, each in vars(module).items() if _state(each) is not None})
    found.update(_generators_in(type(dataset).__name__, dataset, _DEPTH))
    return {name: zlib.crc32(pickle.dumps(_state(each))) for name, each in found.items()}


def _state(value: Any) -> Any:
    """None for what is no generator."""
    kind = type(value)
    if kind is torch.Generator:
        return checksum(value.get_state())
    if kind is random.Random:
        return value.getstate()
    if kind.__module__.startswith("numpy.random") and kind.__name__ in ("RandomState", "Generator"):
        return value.get_state(legacy=False) if kind.__name__ == "RandomState" else value.bit_generator.state
    return None


def _generators_in(name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    if _state(value) is not None:
        yield name, value
    elif depth and type(value) in (list, tuple):
        for position, item in enumerate(value[:16]):
            yield from _generators_in(f"{name}[{position}]", item, depth - 1)
    elif depth and not (inspect.ismodule(value) or inspect.isclass(value)):
        for key, item in list(getattr(value, "__dict__", {}).items())[:64]:
            yield from _generators_in(f"{name}.{key}", item, depth - 1)


def note_samples(worker: Worker, samples: list[Any]) -> bool:
    """Whether there was room for them."""
    room = max(0, _MOST_SAMPLES - len(worker.samples))
    worker.samples += map(_sample_checksum, samples[:room])
    return room > 0


def _sample_checksum(value: Any) -> int | None:
    if dense(value) is not None:
        return checksum(dense(value))
    if isinstance(value, (Mapping, list, tuple)):
        parts = list(map(_sample_checksum, value.values() if isinstance(value, Mapping) else value))
        return None if None in parts else zlib.crc32(repr(parts).encode())
    if type(value).__module__ == "numpy":
        return zlib.crc32(value.tobytes())
    return zlib.crc32(repr(value).encode()) if isinstance(value, (int, float, str, bytes, type(None))) else None


def masks_the_end_token(collator: Any, batch: Any) -> bool:
    """Whether a causal model's row ends in a real end token that has no label."""
    end, mask = collator.tokenizer.eos_token_id, batch.get("attention_mask")
    if collator.mlm or end is None or mask is None or mask.dim() != 2:
        return False
    is_last = (mask.cumsum(1) == mask.sum(1, keepdim=True)) & (mask == 1)
    return bool((is_last & (batch["input_ids"] == end) & (batch["labels"] == -100)).any())
