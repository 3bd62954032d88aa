"""With two OSF adapters active, the output changes when they are merged."""

import torch
from peft import OSFConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
model = get_peft_model(nn.Sequential(nn.Linear(8, 8)), OSFConfig(target_modules=["0"]))
model.add_adapter("other", OSFConfig(target_modules=["0"]))
model.base_model.set_adapter(["default", "other"])
for name, weight in model.named_parameters():
    if "osf_svd_params" in name:
        weight.data += 0.1 * torch.randn_like(weight)  # As if they had been trained.
x = torch.randn(3, 8)

unmerged = model(x)
model.merge_adapter()

assert torch.allclose(model(x), unmerged, atol=1e-4), "two active adapters differ from their merged form"
