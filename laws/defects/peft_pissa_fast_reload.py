"""An adapter that starts from PiSSA's fast SVD does not survive saving and loading."""

import copy
import tempfile

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from torch import nn

torch.manual_seed(0)
base, x = nn.Sequential(nn.Linear(64, 64)), torch.randn(3, 64)
model = get_peft_model(copy.deepcopy(base), LoraConfig(target_modules=["0"], init_lora_weights="pissa_niter_4"))

with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    loaded = PeftModel.from_pretrained(base, folder)

assert torch.allclose(loaded(x), model(x), atol=1e-3), "the loaded model gives another output"
