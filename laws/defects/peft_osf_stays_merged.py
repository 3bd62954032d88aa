"""After merge_adapter(), disable_adapter() does not switch OSF off, and does not say so."""

import torch
from peft import OSFConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
base, x = nn.Sequential(nn.Linear(8, 8)), torch.randn(3, 8)
expected = base(x)
model = get_peft_model(base, OSFConfig(target_modules=["0"]))
for weight in model.parameters():
    if weight.requires_grad:
        weight.data += 0.1 * torch.randn_like(weight)  # As if it had been trained.

model.merge_adapter()
with model.disable_adapter():
    assert torch.allclose(model(x), expected, atol=1e-4), "the disabled model is not the base model"
