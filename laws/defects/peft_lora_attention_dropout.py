"""LoRA on nn.MultiheadAttention accepts lora_dropout, and never applies it."""

import torch
from peft import LoraConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
base = nn.ModuleDict({"attention": nn.MultiheadAttention(8, 2)})
get_peft_model(base, LoraConfig(target_modules=["attention"], lora_dropout=0.5, init_lora_weights=False))
x = torch.randn(3, 1, 8)

in_training = base.train().attention(x, x, x)[0]
in_evaluation = base.eval().attention(x, x, x)[0]

assert not torch.allclose(in_training, in_evaluation, atol=1e-5), "lora_dropout has no effect"
