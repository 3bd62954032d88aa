"""Fit a regression network with LoRA-FA, with a stronger adapter on its middle layer."""

from collections import OrderedDict

import torch
from peft import LoraConfig, get_peft_model
from peft.optimizers import create_lorafa_optimizer
from torch import nn

torch.manual_seed(0)
layers = OrderedDict(
    first=nn.Linear(32, 64), act1=nn.Tanh(), middle=nn.Linear(64, 64), act2=nn.Tanh(), last=nn.Linear(64, 1)
)
config = LoraConfig(r=8, lora_alpha=8, alpha_pattern={"middle": 128}, target_modules=["first", "middle"])
model = get_peft_model(nn.Sequential(layers), config)
optimizer = create_lorafa_optimizer(model, r=8, lora_alpha=8, lr=2e-3)

features = torch.randn(96, 32)
targets = 0.1 * features[:, :3].sum(dim=1, keepdim=True)
for x, y in zip(features.split(16), targets.split(16), strict=True):
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(model(x), y)
    loss.backward()
    optimizer.step()
    print(loss.item())
