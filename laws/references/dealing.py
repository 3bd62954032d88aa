"""Which samples each rank should get, in which batches, from the samples 0, 1, 2... in order.

`tail` says what becomes of samples that do not fill a last round: they are "kept" as they are, "dropped", or "padded"
with samples from the start.
"""

from __future__ import annotations

from typing import List

Batches = List[List[int]]


def dealt_by_batch(size: int, batch_size: int, ranks: int, tail: str) -> list[Batches]:
    """The ranks take a whole batch each, in turn."""
    batches = _cut(_fitted(size, batch_size * ranks, tail), batch_size)
    return [batches[rank::ranks] for rank in range(ranks)]


def dealt_by_sample(size: int, batch_size: int, ranks: int, tail: str) -> list[Batches]:
    """The ranks take a sample each, in turn, and make their own batches."""
    samples = _fitted(size, ranks, tail)
    return [_cut(samples[rank::ranks], batch_size) for rank in range(ranks)]


def dealt_from_one_rank(size: int, batch_size: int, ranks: int, tail: str) -> list[Batches]:
    """One rank reads a round and cuts it into equal parts. The last is padded only until it can be cut so."""
    rounds = _cut(_fitted(size, batch_size * ranks if tail == "dropped" else ranks, tail), batch_size * ranks)
    return [[_cut(samples, len(samples) // ranks)[rank] for samples in rounds] for rank in range(ranks)]


def _fitted(size: int, one_round: int, tail: str) -> list[int]:
    length = {"kept": size, "dropped": size - size % one_round, "padded": size + -size % one_round}[tail]
    return [position % size for position in range(length)]


def _cut(samples: list[int], batch_size: int) -> Batches:
    return [samples[start : start + batch_size] for start in range(0, len(samples), batch_size)]
