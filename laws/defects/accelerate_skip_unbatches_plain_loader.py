"""skip_first_batches gives lists of samples, not batches, for an unprepared loader whose sampler is a BatchSampler."""

import torch
from accelerate import skip_first_batches
from torch.utils.data import BatchSampler, DataLoader, SequentialSampler

samples = torch.arange(8)
loader = DataLoader(samples, batch_size=None, sampler=BatchSampler(SequentialSampler(samples), 2, drop_last=False))

second, resumed = list(loader)[1], next(iter(skip_first_batches(loader, 1)))
assert type(resumed) is type(second), f"the batch after skipping is {resumed}, not {second}"
