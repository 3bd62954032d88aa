"""Experts that get no token, heads trained in turn, and a sparse embedding with an optimizer of its own."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
EXPERTS = 32


class Mixture(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(5000, 16, padding_idx=0, sparse=True)
        self.router = nn.Linear(16, EXPERTS, bias=False)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(16, 16), nn.GELU(), nn.Linear(16, 16)) for _ in range(EXPERTS)
        )
        self.heads = nn.ModuleList([nn.Linear(16, 2), nn.Linear(16, 3)])

    def forward(self, ids, task):
        hidden = self.embedding(ids)
        gates = self.router(hidden).softmax(-1)
        weight, choice = gates.max(-1)
        mixed = torch.zeros_like(hidden)
        for index in choice.unique().tolist():
            rows = choice == index
            mixed[rows] = weight[rows, None] * self.experts[index](hidden[rows])
        balance = EXPERTS * (F.one_hot(choice, EXPERTS).float().mean(0) * gates.mean(0)).sum()
        return self.heads[task](hidden + mixed), balance


model = Mixture().to(device)
sparse = torch.optim.SparseAdam(model.embedding.parameters(), lr=0.02)
dense = torch.optim.AdamW([p for name, p in model.named_parameters() if not name.startswith("embedding")], lr=3e-3)

for step in range(30):
    task = step // 3 % 2
    ids = torch.randint(1, 40, (12,), device=device)
    logits, balance = model(ids, task)
    loss = F.cross_entropy(logits, ids % (task + 2)) + 0.01 * balance
    loss.backward()
    for optimizer in (sparse, dense):
        optimizer.step()
        optimizer.zero_grad()
print(f"loss {loss.item():.3f}")
