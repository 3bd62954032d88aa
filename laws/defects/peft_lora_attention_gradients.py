"""LoRA on nn.MultiheadAttention: the backward pass does not match the forward pass."""

import copy

import torch
from peft import LoraConfig, get_peft_model
from torch import nn


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention = nn.MultiheadAttention(8, 2)

    def forward(self, x):
        return self.attention(x, x, x)[0]


torch.manual_seed(0)
config = LoraConfig(r=2, target_modules=["attention"], init_lora_weights=False)  # As if it had been trained.
model = get_peft_model(Attention(), config)
merged = copy.deepcopy(model).merge_and_unload()
x = torch.randn(3, 1, 8, requires_grad=True)
assert torch.allclose(model(x), merged(x), atol=1e-5)

(actual,) = torch.autograd.grad(model(x).square().sum(), x)
(expected,) = torch.autograd.grad(merged(x).square().sum(), x)

assert torch.allclose(actual, expected, atol=1e-4), "the gradient of the input is wrong"
