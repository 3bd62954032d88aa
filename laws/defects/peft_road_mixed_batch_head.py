"""With RoAd, adapter_names does not reach the layers in modules_to_save."""

import torch
from peft import RoadConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
base, x = nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 2)), torch.randn(2, 8)
expected = base(x)
model = get_peft_model(base, RoadConfig(target_modules=["0"], modules_to_save=["1"], group_size=4)).eval()
base[1].modules_to_save["default"].bias.data += 1  # As if it had been trained.

mixed = model(x, adapter_names=["__base__", "default"])

assert torch.allclose(mixed[0], expected[0], atol=1e-4), "the base row went through the trained head"
