"""C3A gives the output of the merged layer, but not its gradient with respect to the input."""

import copy

import torch
from peft import C3AConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
model = get_peft_model(nn.Sequential(nn.Linear(8, 8)), C3AConfig(target_modules=["0"], block_size=4))
merged = copy.deepcopy(model).merge_and_unload()
x = torch.randn(3, 8, requires_grad=True)
assert torch.allclose(model(x), merged(x), atol=1e-5)

(actual,) = torch.autograd.grad(model(x).square().sum(), x)
(expected,) = torch.autograd.grad(merged(x).square().sum(), x)

assert torch.allclose(actual, expected, atol=1e-4), "the gradient of the input is wrong"
