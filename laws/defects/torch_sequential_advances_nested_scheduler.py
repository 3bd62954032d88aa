"""A ChainedScheduler that comes first in a SequentialLR starts one step into its schedule."""

import torch
from torch.optim.lr_scheduler import ChainedScheduler, ConstantLR, ExponentialLR, SequentialLR


def first_rate(in_sequence):
    optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=1.0)
    chain = ChainedScheduler([ConstantLR(optimizer, 0.5, total_iters=4), ExponentialLR(optimizer, 0.9)])
    if in_sequence:
        SequentialLR(optimizer, [chain, ExponentialLR(optimizer, 0.8)], milestones=[10])
    return optimizer.param_groups[0]["lr"]


alone, nested = first_rate(in_sequence=False), first_rate(in_sequence=True)
assert nested == alone, f"in a sequence the chain starts at {nested}, and alone at {alone}"
