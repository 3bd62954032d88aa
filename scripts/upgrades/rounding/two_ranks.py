"""A classifier on two ranks."""

import contextlib

import torch
from torch import nn
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

torch.distributed.init_process_group("gloo")
torch.manual_seed(0)
rows = TensorDataset(torch.randn(256, 16), torch.randint(4, (256,)))
model = nn.parallel.DistributedDataParallel(nn.Sequential(nn.Linear(16, 64), nn.SiLU(), nn.Linear(64, 4)))
optimizer, sampler = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9), DistributedSampler(rows)
for epoch in range(4):
    sampler.set_epoch(epoch)
    for number, (x, y) in enumerate(DataLoader(rows, 8, sampler=sampler)):
        with contextlib.nullcontext() if number % 2 else model.no_sync():
            nn.functional.cross_entropy(model(x), y).backward()
        if number % 2:
            optimizer.step()
            optimizer.zero_grad()
