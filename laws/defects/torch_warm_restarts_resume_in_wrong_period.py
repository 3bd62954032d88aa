"""CosineAnnealingWarmRestarts with T_mult=2, resumed with last_epoch, lands elsewhere in its schedule."""

import torch
from torch.optim.lr_scheduler import CosineAnnealingWarmRestarts

weight = torch.nn.Parameter(torch.ones(1))
optimizer = torch.optim.SGD([weight], lr=1.0)
scheduler = CosineAnnealingWarmRestarts(optimizer, T_0=10, T_mult=2)
for _ in range(60):  # The restarts are at 10, 30 and 70.
    optimizer.step()
    scheduler.step()

restored = torch.optim.SGD([weight], lr=1.0)
restored.load_state_dict(optimizer.state_dict())
resumed = CosineAnnealingWarmRestarts(restored, T_0=10, T_mult=2, last_epoch=59)

assert resumed.last_epoch == scheduler.last_epoch
assert (resumed.T_cur, resumed.T_i) == (scheduler.T_cur, scheduler.T_i), (
    f"the resumed schedule is at step {resumed.T_cur} of {resumed.T_i}, not {scheduler.T_cur} of {scheduler.T_i}"
)
