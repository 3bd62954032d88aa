"""CyclicLR.load_state_dict takes a key out of the caller's dictionary, so that it cannot be loaded again."""

import torch
from torch.optim.lr_scheduler import CyclicLR

optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=0.1, momentum=0.9)
scheduler = CyclicLR(optimizer, base_lr=0.1, max_lr=1.0)
best = scheduler.state_dict()

for _ in range(2):  # Train, and go back to the best checkpoint.
    optimizer.step()
    scheduler.step()
    scheduler.load_state_dict(best)
