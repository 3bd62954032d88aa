"""A loader whose sampler is a BatchSampler can be prepared for two processes, but not for one."""

import torch
from accelerate.data_loader import prepare_data_loader
from torch.utils.data import BatchSampler, DataLoader, SequentialSampler, TensorDataset

samples = TensorDataset(torch.arange(8))
loader = DataLoader(samples, batch_size=None, sampler=BatchSampler(SequentialSampler(samples), 2, drop_last=False))

for processes in (2, 1):
    prepared = prepare_data_loader(loader, num_processes=processes, process_index=0)
    assert next(iter(prepared))[0].tolist() == [0, 1], "the first batch is lost"
