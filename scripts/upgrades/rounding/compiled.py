"""A compiled classifier."""

import torch
from torch import nn

torch.manual_seed(0)
model = torch.compile(nn.Sequential(nn.Linear(16, 64), nn.LayerNorm(64), nn.GELU(), nn.Linear(64, 4)), fullgraph=True)
optimizer = torch.optim.AdamW(model.parameters(), 1e-2)
for _ in range(8):
    nn.functional.cross_entropy(model(torch.randn(32, 16)), torch.randint(4, (32,))).backward()
    optimizer.step()
    optimizer.zero_grad()
