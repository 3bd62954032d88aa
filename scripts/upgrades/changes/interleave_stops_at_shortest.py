"""Train a linear classifier for one pass over two interleaved datasets."""

import torch
from datasets import Dataset, interleave_datasets
from torch import nn
from torch.utils.data import DataLoader


def source(rows, shift):
    features = torch.randn(rows, 6) + shift
    return Dataset.from_dict({"features": features.tolist(), "label": (features[:, 0] > shift).long().tolist()})


torch.manual_seed(2)
mixed = interleave_datasets([source(16, 0.0), source(48, 0.5)], stopping_strategy="all_exhausted_without_replacement")
model = nn.Linear(6, 2)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

for batch in DataLoader(mixed.with_format("torch"), batch_size=8):
    loss = nn.functional.cross_entropy(model(batch["features"]), batch["label"])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(loss.item())
