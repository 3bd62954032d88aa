"""DDP with a DistributedSampler, a seed for each rank, accumulation under no_sync and validation on rank 0 alone."""

import contextlib
import os

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

dist.init_process_group("gloo")
rank = dist.get_rank()
device = "cpu"
if torch.cuda.is_available():
    device = f"cuda:{int(os.environ['LOCAL_RANK']) % torch.cuda.device_count()}"
features = torch.randn(320, 10, generator=torch.Generator().manual_seed(0))
labels = features[:, :3].argmax(1)
dataset = TensorDataset(features[:255], labels[:255])
sampler = DistributedSampler(dataset)
loader = DataLoader(dataset, batch_size=8, sampler=sampler)

# DDP broadcasts the weights of rank 0, so the seeds only make dropout differ.
torch.manual_seed(1 + rank)
network = nn.Sequential(nn.Linear(10, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 3)).to(device)
model = nn.parallel.DistributedDataParallel(network, gradient_as_bucket_view=True)
optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [3])

for epoch in range(4):
    sampler.set_epoch(epoch)
    model.train()
    for index, (x, y) in enumerate(loader):
        last = index % 2 == 1
        with contextlib.nullcontext() if last else model.no_sync():
            (F.cross_entropy(model(x.to(device)), y.to(device)) / 2).backward()
        if last:
            optimizer.step()
            optimizer.zero_grad()
    scheduler.step()
    if rank == 0:
        network.eval()
        with torch.no_grad():
            print(f"epoch {epoch}: loss {F.cross_entropy(network(features[255:].to(device)).cpu(), labels[255:]):.3f}")
    dist.barrier()
dist.destroy_process_group()
