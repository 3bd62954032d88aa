"""SWALR, resumed with last_epoch, begins its annealing again."""

import torch
from torch.optim.swa_utils import SWALR


def train(optimizer, scheduler, epochs):
    for _ in range(epochs):
        optimizer.step()
        scheduler.step()
    return scheduler.get_last_lr()[0]


weight = torch.nn.Parameter(torch.ones(1))
optimizer = torch.optim.SGD([weight], lr=1.0)
train(optimizer, SWALR(optimizer, swa_lr=0.1, anneal_epochs=10), epochs=5)

restored = torch.optim.SGD([weight], lr=1.0)
restored.load_state_dict(optimizer.state_dict())
rate = train(restored, SWALR(restored, swa_lr=0.1, anneal_epochs=10, last_epoch=4), epochs=5)

assert abs(rate - 0.1) < 1e-9, f"after all 10 epochs of annealing the rate is {rate:.3f}, not 0.1"
