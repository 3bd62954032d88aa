"""Trains a shared encoder with accelerate on two tasks in turn, each with its own head, without a seed."""

import torch
from accelerate import Accelerator
from torch import nn


class TwoTasks(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(10, 24), nn.Tanh())
        self.heads = nn.ModuleDict({"topic": nn.Linear(24, 5), "tone": nn.Linear(24, 2)})

    def forward(self, inputs, task):
        return self.heads[task](self.encoder(inputs))


accelerator = Accelerator(cpu=True)
model = TwoTasks()
model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9))

for task in ["topic", "tone"] * 3:
    inputs = torch.randn(16, 10)
    labels = inputs[:, :5].argmax(1) if task == "topic" else (inputs[:, -1] > 0).long()
    loss = nn.functional.cross_entropy(model(inputs, task), labels)
    accelerator.backward(loss)
    optimizer.step()
    optimizer.zero_grad()
    print(f"{task}: {loss.item():.4f}")
