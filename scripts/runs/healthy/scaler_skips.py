"""A float16 GradScaler that overflows and skips its first steps, with clipping and an EMA copy."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
features = torch.randn(512, 16, device=device)
labels = features[:, :4].argmax(1)
model = nn.Sequential(nn.Linear(16, 32), nn.LayerNorm(32), nn.GELU(), nn.Dropout(0.1), nn.Linear(32, 4)).to(device)
ema = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.9)).eval()
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=1e-2, total_steps=40)
scaler = torch.amp.GradScaler(device, init_scale=2.0**28)

for step in range(40):
    rows = torch.randint(448, (32,))
    with torch.autocast(device, dtype=torch.float16):
        loss = F.cross_entropy(model(features[rows]), labels[rows])
    scaler.scale(loss).backward()
    scaler.unscale_(optimizer)
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    scale = scaler.get_scale()
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()
    if scaler.get_scale() < scale:
        print(f"step {step}: skipped")
    else:
        scheduler.step()
        ema.update_parameters(model)
    if step % 10 == 9:
        with torch.no_grad():
            print(f"step {step}: EMA loss {F.cross_entropy(ema(features[448:]), labels[448:]):.3f}")
