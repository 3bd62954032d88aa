"""A convolutional classifier with batch norm."""

import torch
from torch import nn

torch.manual_seed(0)
blocks = [[nn.Conv2d(width, 32, 3), nn.BatchNorm2d(32), nn.ReLU(True), nn.MaxPool2d(2)] for width in (3, 32, 32)]
model = nn.Sequential(*(layer for block in blocks for layer in block), nn.Flatten(), nn.Linear(128, 10))
if torch.__version__ >= "2.6":
    model.to(memory_format=torch.channels_last)  # Other kernels, for the same sums.
optimizer, criterion = torch.optim.Adam(model.parameters(), 1e-3), nn.CrossEntropyLoss()
for _ in range(20):
    optimizer.zero_grad()
    criterion(model(torch.randn(32, 3, 32, 32)), torch.randint(10, (32,))).backward()
    optimizer.step()
