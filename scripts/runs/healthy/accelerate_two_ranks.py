"""Accelerate on two ranks with accumulation, warm-up from zero, a loader that it shards and gathered evaluation."""

import torch
import torch.nn.functional as F
from accelerate import Accelerator
from accelerate.utils import set_seed
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from transformers import get_linear_schedule_with_warmup

accelerator = Accelerator(cpu=True, gradient_accumulation_steps=3)
set_seed(0)
features = torch.randn(365, 10)
labels = features[:, :3].argmax(1)
train = DataLoader(TensorDataset(features[:320], labels[:320]), batch_size=8, shuffle=True)
validation = DataLoader(TensorDataset(features[320:], labels[320:]), batch_size=8)
model = nn.Sequential(nn.Linear(10, 32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 3))
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
# A prepared scheduler advances once for each process at every optimizer step.
scheduler = get_linear_schedule_with_warmup(optimizer, 4 * accelerator.num_processes, 28 * accelerator.num_processes)
model, optimizer, train, validation, scheduler = accelerator.prepare(model, optimizer, train, validation, scheduler)

for epoch in range(4):
    model.train()
    for x, y in train:
        with accelerator.accumulate(model):
            accelerator.backward(F.cross_entropy(model(x), y))
            if accelerator.sync_gradients:
                accelerator.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            scheduler.step()
            optimizer.zero_grad()
    model.eval()
    with torch.no_grad():
        hits = [accelerator.gather_for_metrics((model(x).argmax(1) == y).float()) for x, y in validation]
    accelerator.print(f"epoch {epoch}: accuracy {torch.cat(hits).mean():.2f}")
accelerator.end_training()
