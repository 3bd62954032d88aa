"""Loaders as accelerate prepares them: sharded, split or dispatched, for one, two and three ranks."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable

import torch
from accelerate import Accelerator
from accelerate.data_loader import prepare_data_loader
from accelerate.utils import DataLoaderConfiguration
from torch.utils import data

from fixtures.subjects import subjects
from laws.references.dealing import dealt_by_batch, dealt_from_one_rank
from laws.subjects.loaders import Loader, Numbered, Streamed


class UnsizedBatches:
    """A batch sampler that does not say how large its batches are, as one that fills a budget of tokens cannot."""

    def __init__(self, samples: Numbered, batch_size: int) -> None:
        self.samples, self.size = samples, batch_size

    def __len__(self) -> int:
        return -(-len(self.samples) // self.size)

    def __iter__(self) -> Any:
        return iter(data.BatchSampler(range(len(self.samples)), self.size, drop_last=False))


class BatchesByEpoch:
    """A batch sampler that shuffles as its epoch says, as those that group samples by length do."""

    def __init__(self, samples: Numbered, batch_size: int) -> None:
        self.samples, self.batch_size, self.epoch = samples, batch_size, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return -(-len(self.samples) // self.batch_size)

    def __iter__(self) -> Any:
        order = torch.randperm(len(self.samples), generator=torch.Generator().manual_seed(self.epoch)).tolist()
        return iter(data.BatchSampler(order, self.batch_size, drop_last=False))


def _by_epoch(samples: Numbered, batch_size: int, shuffle: bool) -> Any:
    return data.DataLoader(samples, batch_sampler=BatchesByEpoch(samples, batch_size))


def _reversed_twice(samples: Numbered, batch_size: int) -> Any:
    """Its batches are in order only if its collate_fn is kept."""
    batches = [batch[::-1] for batch in data.BatchSampler(range(len(samples)), batch_size, drop_last=False)]
    return data.DataLoader(samples, batch_sampler=batches, collate_fn=lambda batch: torch.stack(batch[::-1]))


def _whole_batches(samples: Numbered, batch_size: int, shuffle: bool = False) -> Any:
    """The dataset is asked for a batch at a time, as the datasets library recommends for speed."""
    order = data.RandomSampler(samples) if shuffle else data.SequentialSampler(samples)
    return data.DataLoader(samples, None, sampler=data.BatchSampler(order, batch_size, drop_last=False))


def _stream(samples: Numbered, batch_size: int, shuffle: bool = False, **options: Any) -> Any:
    return data.DataLoader(
        Streamed(samples, torch.Generator().manual_seed(3) if shuffle else None), batch_size, **options
    )


def _unsized(samples: Numbered, batch_size: int) -> Any:
    return data.DataLoader(samples, batch_sampler=UnsizedBatches(samples, batch_size))


def _prepared(ranks: int, source: Callable[..., Any] = data.DataLoader, real: bool = False, **options: Any) -> Loader:
    """`options` are those of the DataLoader and of accelerate, together."""
    own = {key: options.pop(key) for key in ("shuffle", "drop_last", "num_workers") if key in options}
    batch_size = 3 * ranks if options.get("split_batches") else 3

    def create(samples: Numbered, rank: int) -> Any:
        unprepared = source(samples, batch_size, **own)
        if real:
            return Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(**options)).prepare(unprepared)
        return prepare_data_loader(unprepared, num_processes=ranks, process_index=rank, **options)

    even = ranks > 1 and options.get("even_batches", True) and not own.get("drop_last")
    by_epoch = options.get("use_seedable_sampler") or source is _by_epoch or (source is _stream and ranks > 1)
    # Where nothing is padded, the smallest datasets would leave a rank with no batch. One subject has those.
    sizes = Loader.sizes if even else Loader.sizes[2:]
    return Loader(
        create,
        ranks=ranks,
        tail="dropped" if own.get("drop_last") else "padded" if even else "kept",
        dealing=None if own.get("shuffle") else dealt_by_batch,
        shuffled_by=("epoch" if by_epoch else "state") if own.get("shuffle") else None,
        workers="num_workers" in own,
        sizes=[23] if real or "num_workers" in own else sizes,
        # It is worked out from the batch sampler's batch size, except by a dispatcher, which sees the whole round.
        counts_padding=source not in (_stream, _unsized) or "dispatch_batches" in options,
        real_ranks=real,
    )


@subjects(requires=["torch>=2.0", "numpy", "accelerate>=1.1"])
def accelerate_loader() -> dict[str, Loader]:
    seedable = {"shuffle": True, "use_seedable_sampler": True}
    found = {
        "vacuous_no_samples": replace(_prepared(1, shuffle=True, num_workers=2), sizes=()),
        "unprepared": Loader(lambda samples, rank: data.DataLoader(samples, 3), dealing=dealt_by_batch),
        "unprepared_stream": Loader(lambda samples, rank: _stream(samples, 3), dealing=dealt_by_batch),
        "unprepared_whole_batches": Loader(lambda samples, rank: _whole_batches(samples, 3), dealing=dealt_by_batch),
        "one_rank_own_collate": _prepared(1, _reversed_twice),
        "one_rank_workers": _prepared(1, num_workers=2),
        "three_ranks_unsized": replace(_prepared(3, _unsized), sizes=(3, 6, 18, 21, 24)),
        "three_ranks_unsized_uneven": _prepared(3, _unsized, even_batches=False),
    }
    for name, ranks in (("one_rank", 1), ("three_ranks", 3)):
        found[name] = _prepared(ranks)
        found[f"{name}_drop_last"] = _prepared(ranks, drop_last=True)
        found[f"{name}_shuffled"] = _prepared(ranks, shuffle=True)
        found[f"{name}_seedable"] = _prepared(ranks, data_seed=5, **seedable)
        found[f"{name}_whole_batches"] = _prepared(ranks, _whole_batches)
        found[f"{name}_own_epochs"] = _prepared(ranks, _by_epoch, shuffle=True)
        found[f"{name}_stream"] = _prepared(ranks, _stream)
        found[f"{name}_stream_drop_last"] = _prepared(ranks, _stream, drop_last=True)
    found.update(
        three_ranks_uneven=_prepared(3, even_batches=False),
        three_ranks_too_few=replace(_prepared(3, even_batches=False), sizes=Loader.sizes[:1]),
        three_ranks_split=_prepared(3, split_batches=True),
        three_ranks_split_drop_last=_prepared(3, split_batches=True, drop_last=True),
        three_ranks_split_uneven=_prepared(3, split_batches=True, even_batches=False),
        three_ranks_stream_split=_prepared(3, _stream, split_batches=True),
        three_ranks_stream_shuffled=_prepared(3, _stream, shuffle=True),
        two_ranks_shuffled=_prepared(2, real=True, shuffle=True),
        two_ranks_seedable=_prepared(2, real=True, data_seed=5, **seedable),
    )
    for name, source, options in (
        ("", data.DataLoader, {}),
        ("_split", data.DataLoader, {"split_batches": True}),
        ("_seedable", data.DataLoader, seedable),
        ("_stream", _stream, {}),
        ("_stream_drop_last", _stream, {"drop_last": True}),
    ):
        dispatched = _prepared(2, source, real=True, dispatch_batches=True, **options)
        dealing = dispatched.dealing and dealt_from_one_rank
        # An odd size is padded with the first sample read. After resuming, only in a stream is that still the same.
        sizes = (13, 18, 22) if source is _stream else (18, 22)
        found[f"dispatched{name}"] = replace(dispatched, dealing=dealing, sizes=sizes)
    return found
