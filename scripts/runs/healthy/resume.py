"""Overfits one batch as a check, trains a new model, then resumes from its checkpoint in new objects."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
features = torch.randn(120, 8, device=device)
targets = features[:, 0] * 2 - features[:, 1].abs()
loader = DataLoader(TensorDataset(features[:97], targets[:97]), batch_size=16, shuffle=True)


def build():
    model = nn.Sequential(nn.LazyLinear(32), nn.ReLU(), nn.Dropout(0.05), nn.Linear(32, 1), nn.Flatten(0)).to(device)
    model(features[:2])
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, patience=1)
    return {"model": model, "optimizer": optimizer, "scheduler": scheduler}


def train(batches, model, optimizer, scheduler):
    model.train()
    for x, y in batches:
        optimizer.zero_grad()
        F.mse_loss(model(x), y).backward()
        optimizer.step()
    model.eval()
    with torch.no_grad():
        loss = F.mse_loss(model(features[97:]), targets[97:]).item()
    scheduler.step(loss)
    print(f"validation loss {loss:.3f}")


train([next(iter(loader))] * 4, **build())

run = build()
train(loader, **run)
torch.save({name: part.state_dict() for name, part in run.items()} | {"rng": torch.get_rng_state()}, "last.pt")

run = build()
checkpoint = torch.load("last.pt", map_location="cpu")
for name, part in run.items():
    part.load_state_dict(checkpoint[name])
torch.set_rng_state(checkpoint["rng"])
for _ in range(3):
    train(loader, **run)
