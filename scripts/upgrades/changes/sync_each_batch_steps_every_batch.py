"""Trains a regression network with accelerate, accumulating four batches and exchanging gradients after each."""

import torch
from accelerate import Accelerator
from accelerate.utils import GradientAccumulationPlugin, set_seed
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

set_seed(8)
accumulation = GradientAccumulationPlugin(num_steps=4, sync_each_batch=True)
accelerator = Accelerator(cpu=True, gradient_accumulation_plugin=accumulation)

features = torch.randn(48, 6)
loader = DataLoader(TensorDataset(features, features.sin().sum(1, keepdim=True)), batch_size=6)
model = nn.Sequential(nn.Linear(6, 20), nn.GELU(), nn.Dropout(0.1), nn.Linear(20, 1))
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
model, optimizer, loader = accelerator.prepare(model, optimizer, loader)

for inputs, targets in loader:
    with accelerator.accumulate(model):
        loss = nn.functional.mse_loss(model(inputs), targets)
        accelerator.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
    accelerator.print(f"loss {loss.item():.4f}")
