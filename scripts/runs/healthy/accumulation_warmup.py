"""Accumulation with a short last group, warm-up from zero, clipping, tied weights and a preallocated batch."""

import math

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
VOCAB, LENGTH, ACCUMULATE, EPOCHS = 40, 12, 4, 4


class LanguageModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens = nn.Embedding(VOCAB, 32)
        self.positions = nn.Parameter(torch.zeros(64, 32))
        layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True, norm_first=True)
        self.blocks = nn.TransformerEncoder(layer, 2, nn.LayerNorm(32), enable_nested_tensor=False)
        self.head = nn.Linear(32, VOCAB, bias=False)
        self.head.weight = self.tokens.weight
        nn.init.normal_(self.tokens.weight, std=0.02)

    def forward(self, ids):
        mask = nn.Transformer.generate_square_subsequent_mask(ids.size(1), device=ids.device)
        return self.head(self.blocks(self.tokens(ids) + self.positions[: ids.size(1)], mask, is_causal=True))


text = (torch.randint(VOCAB, (208, 1)) + torch.arange(LENGTH + 1)) % VOCAB
model = LanguageModel().to(device)
groups = [
    {"params": [p for p in model.parameters() if p.ndim >= 2], "weight_decay": 0.1},
    {"params": [p for p in model.parameters() if p.ndim < 2], "weight_decay": 0.0},
]
optimizer = torch.optim.AdamW(groups, lr=3e-3, betas=(0.9, 0.95))
scheduler = torch.optim.lr_scheduler.LambdaLR(
    optimizer, lambda step: step / 8 if step < 8 else (1 + math.cos(math.pi * (step - 8) / 20)) / 2
)
batch = torch.empty(8, LENGTH + 1, dtype=torch.long, device=device)

for epoch in range(EPOCHS):
    batches = torch.randperm(len(text)).split(8)
    for start in range(0, len(batches), ACCUMULATE):
        group = batches[start : start + ACCUMULATE]
        for rows in group:
            batch.copy_(text[rows])
            loss = F.cross_entropy(model(batch[:, :-1]).transpose(1, 2), batch[:, 1:])
            (loss / len(group)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad(set_to_none=False)
    print(f"epoch {epoch}: loss {loss.item():.3f}")
