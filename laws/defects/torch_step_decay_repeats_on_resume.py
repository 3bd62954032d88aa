"""StepLR, resumed with last_epoch at one of its steps, lowers the rate a second time. ExponentialLR does not."""

import torch
from torch.optim.lr_scheduler import StepLR

weight = torch.nn.Parameter(torch.ones(1))
optimizer = torch.optim.SGD([weight], lr=1.0)
scheduler = StepLR(optimizer, step_size=3, gamma=0.1)
for _ in range(3):  # The epochs 0, 1 and 2.
    optimizer.step()
    scheduler.step()

restored = torch.optim.SGD([weight], lr=1.0)
restored.load_state_dict(optimizer.state_dict())
resumed = StepLR(restored, step_size=3, gamma=0.1, last_epoch=2)

assert resumed.last_epoch == scheduler.last_epoch
assert resumed.get_last_lr() == scheduler.get_last_lr(), (
    f"the resumed rate is {resumed.get_last_lr()}, not {scheduler.get_last_lr()}"
)
