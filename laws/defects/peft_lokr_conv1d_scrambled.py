"""On an nn.Conv1d, the update that LoKr makes is a shuffled Kronecker product."""

import torch
from peft import LoKrConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
base = nn.Sequential(nn.Conv1d(8, 16, 3))
get_peft_model(base, LoKrConfig(target_modules=["0"], r=8, alpha=8, init_weights=False))
layer = base[0]
first, second = layer.lokr_w1["default"], layer.lokr_w2["default"]

expected = torch.stack([torch.kron(first, second[..., tap].contiguous()) for tap in range(3)], dim=-1)

assert torch.allclose(layer.get_delta_weight("default"), expected), "the update is not the Kronecker product"
