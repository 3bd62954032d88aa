"""With two C3A adapters active, the output changes when they are merged."""

import torch
from peft import C3AConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
model = get_peft_model(nn.Sequential(nn.Linear(8, 8)), C3AConfig(target_modules=["0"], block_size=4))
model.add_adapter("other", C3AConfig(target_modules=["0"], block_size=4))
model.base_model.set_adapter(["default", "other"])
x = torch.randn(3, 8)

unmerged = model(x)
model.merge_adapter()

assert torch.allclose(model(x), unmerged, atol=1e-4), "two active adapters differ from their merged form"
