"""A SequentialLR accepts a ChainedScheduler in second place, and raises when training reaches the milestone."""

import torch
from torch.optim.lr_scheduler import ChainedScheduler, ExponentialLR, LinearLR, SequentialLR, StepLR

optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=1.0)
warmup = LinearLR(optimizer, start_factor=0.1, total_iters=5)
decay = ChainedScheduler([ExponentialLR(optimizer, 0.9), StepLR(optimizer, step_size=3)])
scheduler = SequentialLR(optimizer, [warmup, decay], milestones=[5])

for _ in range(5):
    optimizer.step()
    scheduler.step()
