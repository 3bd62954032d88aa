"""A bfloat16 model whose optimizer holds float32 copies, with zero-gated blocks, stochastic depth and recomputation."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.branch = nn.Sequential(nn.LayerNorm(24), nn.Linear(24, 48), nn.GELU(), nn.Linear(48, 24))
        self.gate = nn.Parameter(torch.zeros(()))

    def forward(self, x):
        if not self.training:
            return x + self.gate * self.branch(x)
        if torch.rand(()) < 0.25:
            return x
        return x + self.gate * checkpoint(self.branch, x, use_reentrant=False) / 0.75


model = nn.Sequential(nn.Linear(8, 24), Block(), Block(), Block(), nn.Linear(24, 1)).to(device, torch.bfloat16)
pairs = [(p, p.detach().float().requires_grad_()) for p in model.parameters()]
optimizer = torch.optim.AdamW([master for _, master in pairs], lr=3e-3)

for _ in range(30):
    x = torch.randn(32, 8, device=device)
    loss = F.smooth_l1_loss(model(x.bfloat16()).float(), x[:, :1].sin() + x[:, 1:2])
    loss.backward()
    for p, master in pairs:
        master.grad = None if p.grad is None else p.grad.float()
        p.grad = None
    optimizer.step()
    with torch.no_grad():
        for p, master in pairs:
            p.copy_(master)
print(f"loss {loss.item():.3f}")
