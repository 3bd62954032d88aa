"""OFT accepts module_dropout, and never applies it."""

import torch
from peft import OFTConfig, get_peft_model
from torch import nn

torch.manual_seed(0)
config = OFTConfig(target_modules=["0"], r=0, oft_block_size=4, module_dropout=0.5, init_weights=False)
model = get_peft_model(nn.Sequential(nn.Linear(16, 16)), config)
x = torch.randn(3, 16)

in_evaluation = model.eval()(x)
in_training = [model.train()(x) for _ in range(20)]

assert not all(torch.allclose(each, in_evaluation) for each in in_training), "module_dropout has no effect"
