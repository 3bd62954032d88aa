"""Adding a second DEFT adapter to a Conv1D of transformers breaks the merging of the first."""

import torch
from peft import DeftConfig, get_peft_model
from torch import nn
from transformers.pytorch_utils import Conv1D

torch.manual_seed(0)
model = get_peft_model(nn.Sequential(Conv1D(8, 8)), DeftConfig(target_modules=["0"], r=2, init_weights=False))
model.add_adapter("other", DeftConfig(target_modules=["0"], r=2))
x = torch.randn(3, 8)

unmerged = model(x)
model.merge_adapter()

assert torch.allclose(model(x), unmerged, atol=1e-5), "merging changed the output"
