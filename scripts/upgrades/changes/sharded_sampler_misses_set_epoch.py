"""Trains a classifier with accelerate on two ranks, with a sampler that shuffles by the epoch's number."""

import random

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader, Sampler, TensorDataset


class EpochShuffle(Sampler):
    def __init__(self, size):
        self.size = size
        self.epoch = 0

    def set_epoch(self, epoch):
        self.epoch = epoch

    def __len__(self):
        return self.size

    def __iter__(self):
        return iter(random.Random(self.epoch).sample(range(self.size), self.size))


accelerator = Accelerator(cpu=True)
torch.manual_seed(2)
points = torch.randn(24, 8)
loader = DataLoader(TensorDataset(points, points[:, :3].argmax(1)), batch_size=4, sampler=EpochShuffle(len(points)))
model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.ReLU(), torch.nn.Linear(16, 3))
model, optimizer, loader = accelerator.prepare(model, torch.optim.RMSprop(model.parameters(), lr=5e-3), loader)

for epoch in range(2):
    loader.set_epoch(epoch)
    for inputs, labels in loader:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        accelerator.backward(loss)
        optimizer.step()
    accelerator.print(f"epoch {epoch}: loss {loss.item():.4f}")
accelerator.end_training()
