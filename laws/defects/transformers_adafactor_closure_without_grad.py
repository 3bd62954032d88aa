"""transformers' Adafactor calls its closure with gradients off, so the closure cannot call backward."""

import torch
from transformers.optimization import Adafactor

for create in (torch.optim.AdamW, Adafactor):
    model = torch.nn.Linear(3, 2)
    optimizer = create(model.parameters())

    def closure(model=model):
        loss = model(torch.ones(3)).square().sum()
        loss.backward()
        return loss

    optimizer.step(closure)
