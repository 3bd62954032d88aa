"""Adversarial examples made in eval mode, two backward passes a step (SAM), then L-BFGS on a temperature alone."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
features = torch.randn(640, 12, device=device)
labels = (features[:, :3] + 0.5 * torch.randn(640, 3, device=device)).argmax(1)
model = nn.Sequential(nn.Linear(12, 32, bias=False), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, 3)).to(device)
parameters = list(model.parameters())
optimizer = torch.optim.SGD(parameters, lr=0.1, momentum=0.9, nesterov=True)

for step, rows in enumerate(torch.randperm(512).split(32)):
    optimizer.param_groups[0]["lr"] = 0.1 * min(1, step / 4)
    x, y = features[rows].requires_grad_(), labels[rows]
    model.eval()
    F.cross_entropy(model(x), y).backward()
    x = (x + 0.05 * x.grad.sign()).detach()
    model.train()

    optimizer.zero_grad()
    F.cross_entropy(model(x), y).backward()
    with torch.no_grad():
        saved = [p.clone() for p in parameters]
        norm = torch.stack([p.grad.norm() for p in parameters]).norm()
        for p in parameters:
            p.add_(0.05 * p.grad / (norm + 1e-12))
    optimizer.zero_grad()
    F.cross_entropy(model(x), y).backward()
    with torch.no_grad():
        for p, value in zip(parameters, saved, strict=True):
            p.copy_(value)
    optimizer.step()

model.eval()
with torch.no_grad():
    logits = model(features[512:])
log_temperature = torch.zeros((), device=device, requires_grad=True)
calibrator = torch.optim.LBFGS([log_temperature], line_search_fn="strong_wolfe")


def closure():
    calibrator.zero_grad()
    loss = F.cross_entropy(logits / log_temperature.exp(), labels[512:])
    loss.backward()
    return loss


for _ in range(4):
    calibrator.step(closure)
print(f"temperature {log_temperature.exp().item():.3f}")
