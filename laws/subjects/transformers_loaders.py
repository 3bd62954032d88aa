"""Loaders on the samplers and shards of transformers' Trainer."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch.utils import data
from transformers import trainer_pt_utils

from fixtures.subjects import subjects
from laws.references.dealing import dealt_by_batch
from laws.subjects.loaders import Loader, Numbered, Streamed


@subjects(requires=["torch>=2.0", "numpy", "transformers>=4.30"])
def transformers_loader() -> dict[str, Loader]:
    def lengths(samples: Numbered) -> list[int]:
        return [1 + 7 * index % 11 for index in range(len(samples))]

    def sampled(sampler: Callable[[Numbered, int], Any], **facts: Any) -> Loader:
        return Loader(lambda samples, rank: data.DataLoader(samples, 3, sampler=sampler(samples, rank)), **facts)

    def on_three_ranks(drop_last: bool) -> dict[str, Loader]:
        def shard(samples: Numbered, rank: int, generator: Any = None) -> Any:
            stream = trainer_pt_utils.IterableDatasetShard(Streamed(samples, generator), 3, drop_last, 3, rank)
            return data.DataLoader(stream, 3)

        def grouped(samples: Numbered, rank: int) -> Any:
            options = {"num_replicas": 3, "rank": rank, "drop_last": drop_last, "lengths": lengths(samples)}
            return trainer_pt_utils.DistributedLengthGroupedSampler(3, **options)

        def rebalanced(samples: Numbered, rank: int) -> Any:
            sampler = trainer_pt_utils.BatchRebalanceSampler(lengths(samples), 9, 3, 1, rank=rank, drop_last=drop_last)
            return data.DataLoader(samples, batch_sampler=sampler)

        facts = {"ranks": 3, "tail": "dropped" if drop_last else "padded"}
        return {
            "ShardSampler": sampled(
                lambda samples, rank: trainer_pt_utils.ShardSampler(samples, 3, drop_last, 3, rank),
                dealing=dealt_by_batch,
                **facts,
            ),
            "IterableDatasetShard": Loader(shard, dealing=dealt_by_batch, **facts),
            "IterableDatasetShard_shuffled": Loader(
                lambda samples, rank: shard(samples, rank, torch.Generator()), shuffled_by="epoch", **facts
            ),
            "DistributedLengthGroupedSampler": sampled(grouped, shuffled_by="epoch", **facts),
            "BatchRebalanceSampler": Loader(rebalanced, shuffled_by="epoch", **facts),
        }

    found = {
        "LengthGroupedSampler": sampled(
            lambda samples, rank: trainer_pt_utils.LengthGroupedSampler(3, lengths=lengths(samples)),
            shuffled_by="state",
        ),
        **on_three_ranks(drop_last=False),
        **{f"{name}_drop_last": subject for name, subject in on_three_ranks(drop_last=True).items()},
    }
    offered = {name: subject for name, subject in found.items() if hasattr(trainer_pt_utils, name.split("_")[0])}
    return {**offered, "vacuous_no_samples": sampled(lambda samples, rank: None, shuffled_by="state", sizes=())}
