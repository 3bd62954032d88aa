"""Accelerate in bfloat16 on a denoiser with a zero last layer, a frozen encoder, an EMA copy and a noisy loss."""

import copy

import torch
import torch.nn.functional as F
from accelerate import Accelerator
from accelerate.utils import set_seed
from torch import nn
from torch.utils.data import DataLoader

set_seed(0)
accelerator = Accelerator(cpu=True, mixed_precision="bf16")
encoder = nn.Sequential(nn.Linear(16, 4), nn.Dropout(0.1)).requires_grad_(False).eval()
model = nn.Sequential(nn.Linear(5, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU(), nn.Linear(32, 4))
nn.init.zeros_(model[-1].weight)
nn.init.zeros_(model[-1].bias)
ema = copy.deepcopy(model).requires_grad_(False)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(1, step / 500))
loader = DataLoader(torch.randn(240, 16), batch_size=16, shuffle=True)
model, optimizer, loader, scheduler = accelerator.prepare(model, optimizer, loader, scheduler)

for epoch in range(2):
    for batch in loader:
        latent = encoder(batch)
        noise, time = torch.randn_like(latent), torch.rand(len(latent), 1)
        loss = F.mse_loss(model(torch.cat([latent.lerp(noise, time), time], 1)), noise - latent)
        accelerator.backward(loss)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad()
        for average, current in zip(ema.parameters(), model.parameters(), strict=True):
            average.lerp_(current.detach(), 0.01)
    accelerator.print(f"epoch {epoch}: loss {loss.item():.3f}")
