"""A DistributedSampler is built in a single process, which has made no process group.

The sampler asks for the number of ranks, and raises. The check is that an epoch holds every sample once.
"""

import os

import torch.distributed as dist
from torch.utils.data import DataLoader, DistributedSampler

from fixtures.checks import check_equal

DATASET = [0, 1, 2, 3, 4, 5]


def broken():
    _check_epoch(DistributedSampler(DATASET))  # <- The mistake: there is no group to ask.


def only_when_initialized():
    _check_epoch(DistributedSampler(DATASET) if dist.is_initialized() else None)


def group_of_one():
    dist.init_process_group("gloo", init_method="file://" + os.path.abspath("meeting"), rank=0, world_size=1)
    _check_epoch(DistributedSampler(DATASET))


def _check_epoch(sampler):
    seen = [sample.item() for sample in DataLoader(DATASET, sampler=sampler)]
    check_equal(sorted(seen), like=lambda: DATASET, name="samples")
