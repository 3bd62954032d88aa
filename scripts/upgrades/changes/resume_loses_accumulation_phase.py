"""Trains an autoencoder with accelerate and accumulation in two jobs, the second resuming from the first."""

import tempfile

import torch
from accelerate import Accelerator
from torch import nn

torch.manual_seed(4)
batches = torch.rand(16, 8, 12)


def job(start, stop, checkpoint):
    accelerator = Accelerator(cpu=True, gradient_accumulation_steps=3)
    model = nn.Sequential(nn.Linear(12, 4), nn.SiLU(), nn.Linear(4, 12))
    model, optimizer = accelerator.prepare(model, torch.optim.Adam(model.parameters(), lr=1e-2))
    if start:
        accelerator.load_state(checkpoint)
    for batch in batches[start:stop]:
        with accelerator.accumulate(model):
            loss = nn.functional.mse_loss(model(batch), batch)
            accelerator.backward(loss)
            optimizer.step()
            optimizer.zero_grad()
    accelerator.save_state(checkpoint)
    print(f"after batch {stop}: loss {loss.item():.4f}")


with tempfile.TemporaryDirectory() as folder:
    job(0, 7, folder)
    job(7, 16, folder)
