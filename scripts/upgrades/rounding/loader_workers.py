"""A recurrent denoiser."""

import random

import numpy
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Waves(Dataset):
    def __len__(self):
        return 48

    def __getitem__(self, index):
        wave = torch.linspace(0, index, 20).add(random.random()).sin()[:, None]
        return wave + torch.randn(20, 1) * numpy.random.rand() / 5, wave


recurrent, head = nn.LSTM(1, 16, batch_first=True), nn.Linear(16, 1)
optimizer = torch.optim.RMSprop([*recurrent.parameters(), *head.parameters()], 1e-2)
for _ in range(2):
    for noisy, clean in DataLoader(Waves(), 8, shuffle=True, num_workers=2):
        optimizer.zero_grad()
        nn.functional.mse_loss(head(recurrent(noisy)[0]), clean).backward()
        optimizer.step()
