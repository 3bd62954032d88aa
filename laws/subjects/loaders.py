"""torch's DataLoader with its samplers, with and without workers, on samples that say who they are."""

from __future__ import annotations

import inspect
import random
from dataclasses import dataclass, replace
from typing import Any, Callable, Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils import data

from fixtures.evidence import require
from fixtures.ranks import on_two_ranks
from fixtures.subjects import subjects
from laws.references.dealing import Batches, dealt_by_batch, dealt_by_sample

GENERATORS = ("torch", "random", "numpy")


class Numbered(data.Dataset):
    """A sample is its index and, in a worker, one draw from each of the GENERATORS, as an augmentation would make."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int | list[int]) -> Tensor:
        if isinstance(index, list):
            return torch.stack([self[one] for one in index])
        if index >= self.size:
            raise IndexError(index)
        if not data.get_worker_info():
            return torch.tensor([float(index)], dtype=torch.float64)
        draws = [float(torch.rand((), dtype=torch.float64)), random.random(), np.random.uniform()]
        return torch.tensor([float(index), *draws], dtype=torch.float64)


class Streamed(data.IterableDataset):
    """The same samples as a stream, which workers divide. With a `generator`, that shuffles them."""

    def __init__(self, samples: Numbered, generator: Any = None) -> None:
        self.samples, self.generator = samples, generator

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Tensor]:
        order = torch.randperm(len(self), generator=self.generator).tolist() if self.generator else range(len(self))
        worker = data.get_worker_info()
        return (self.samples[index] for index in (order[worker.id :: worker.num_workers] if worker else order))


@dataclass
class Loader:
    """For your own: `Loader(lambda samples, rank: DataLoader(samples, 3, sampler=MySampler(samples)))`."""

    create: Callable[[Numbered, int], Any]
    batch_size: int = 3
    """Of one rank."""
    ranks: int = 1
    tail: str = "kept"
    """As in laws/references/dealing.py."""
    dealing: Callable[[int, int, int, str], list[Batches]] | None = None
    """The exact batches, if their order is fixed."""
    shuffled_by: str | None = None
    """What fixes the order: the number of the "epoch", or the "state" of a generator that runs on between epochs."""
    workers: bool = False
    counts_padding: bool = True
    """Whether it can tell how many samples of its last round are padding."""
    sizes: Sequence[int] = (2, 7, 18, 19, 21, 23, 24, 26)
    """Of the datasets: from less than a batch to several rounds, with every kind of remainder."""
    real_ranks: bool = False
    """Two processes that can talk. Otherwise the ranks take turns in this one."""

    def on_each_rank(self, use: Callable[[Callable[[], Any]], Any]) -> dict[int, list[Any]]:
        """By size and rank, what `use` returns. It is given a function that builds a loader, alike at every call."""
        require(self.sizes, "there are no samples")

        def on_rank(rank: int) -> list[Any]:
            return [use(lambda size=size: self._seeded(size, rank)) for size in self.sizes]

        results = on_two_ranks(on_rank) if self.real_ranks else [on_rank(rank) for rank in range(self.ranks)]
        return dict(zip(self.sizes, map(list, zip(*results))))

    def _seeded(self, size: int, rank: int) -> Any:
        # Real ranks start apart, since it is the library's task to make them agree.
        torch.default_generator.manual_seed(7 + rank * self.real_ranks)
        return self.create(Numbered(size), rank)


def set_epoch(loader: Any, epoch: int) -> None:
    for part in (loader, loader.sampler, loader.batch_sampler, loader.dataset):
        if hasattr(part, "set_epoch"):
            part.set_epoch(epoch)
            return


def epochs_of(loader: Any, count: int) -> list[list[Tensor]]:
    epochs = []
    for epoch in range(count):
        if not hasattr(loader, "set_epoch"):  # A loader that has it counts the epochs itself.
            set_epoch(loader, epoch)
        epochs.append(list(loader))
    return epochs


def indices_in(batches: Iterable[Tensor]) -> Batches:
    return [batch[..., 0].long().reshape(-1).tolist() for batch in batches]


@subjects(requires=["torch>=1.5", "numpy"])
def loader() -> dict[str, Loader]:
    def plain(**options: Any) -> Callable[[Numbered, int], Any]:
        return lambda samples, rank: data.DataLoader(samples, 3, **options)

    def sampled(sampler: Callable[[Numbered], Any]) -> Loader:
        return Loader(lambda samples, rank: data.DataLoader(samples, 3, sampler=sampler(samples)), shuffled_by="state")

    def distributed(**options: Any) -> Callable[[Numbered, int], Any]:
        return lambda samples, rank: data.DataLoader(
            samples, 3, sampler=data.DistributedSampler(samples, 3, rank, **options)
        )

    def batched(samples: Numbered) -> Any:
        return data.BatchSampler(data.RandomSampler(samples), 3, drop_last=False)

    def streamed(workers: int) -> Callable[[Numbered, int], Any]:
        return lambda samples, rank: data.DataLoader(Streamed(samples), 3, num_workers=workers)

    working = {"workers": True, "sizes": [23]}
    found = {
        "vacuous_no_samples": Loader(plain(), shuffled_by="state", workers=True, sizes=()),
        "sequential": Loader(plain(), dealing=dealt_by_batch),
        "drop_last": Loader(plain(drop_last=True), tail="dropped", dealing=dealt_by_batch),
        "shuffled": Loader(plain(shuffle=True), shuffled_by="state"),
        "SubsetRandomSampler": sampled(lambda samples: data.SubsetRandomSampler(range(len(samples)))),
        "WeightedRandomSampler": sampled(
            lambda samples: data.WeightedRandomSampler(range(1, len(samples) + 1), len(samples), replacement=False)
        ),
        "BatchSampler": Loader(lambda s, rank: data.DataLoader(s, batch_sampler=batched(s)), shuffled_by="state"),
        "whole_batches": Loader(lambda s, rank: data.DataLoader(s, None, sampler=batched(s)), shuffled_by="state"),
        "DistributedSampler": Loader(distributed(), ranks=3, tail="padded", shuffled_by="epoch"),
        "DistributedSampler_in_order": Loader(distributed(shuffle=False), 3, 3, "padded", dealt_by_sample),
        "stream": Loader(streamed(0), dealing=dealt_by_batch),
        "workers": Loader(plain(num_workers=2), dealing=dealt_by_batch, **working),
        "workers_shuffled": Loader(plain(num_workers=2, shuffle=True), shuffled_by="state", **working),
        "workers_stream": Loader(streamed(2), **working),
    }
    if "drop_last" in inspect.signature(data.DistributedSampler.__init__).parameters:
        in_order = found["DistributedSampler_in_order"]
        dropping = distributed(shuffle=False, drop_last=True)
        found["DistributedSampler_drop_last"] = replace(in_order, create=dropping, tail="dropped")
    if "persistent_workers" in inspect.signature(data.DataLoader.__init__).parameters:
        persistent = plain(num_workers=2, shuffle=True, persistent_workers=True)
        found["workers_persistent"] = replace(found["workers_shuffled"], create=persistent)
    return found
