"""A transformer layer under autocast."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(
    nn.Embedding(50, 32), nn.TransformerEncoderLayer(32, 4, 64, 0, batch_first=True), nn.Linear(32, 50)
)
optimizer, scaler = torch.optim.Adam(model.parameters(), 1e-3), torch.amp.GradScaler("cpu", init_scale=2**22)
for _ in range(14):
    ids = torch.randint(50, (4, 16))
    with torch.autocast("cpu", torch.float16):
        loss = nn.functional.cross_entropy(model(ids).transpose(1, 2), ids)
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()
