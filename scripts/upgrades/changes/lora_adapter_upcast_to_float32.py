"""Train a LoRA adapter on a small bfloat16 GPT-NeoX, with accelerate and accumulation."""

import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from peft import LoraConfig, get_peft_model
from torch.utils.data import DataLoader
from transformers import GPTNeoXConfig, GPTNeoXForCausalLM

set_seed(1)
accelerator = Accelerator(cpu=True, gradient_accumulation_steps=2)
config = GPTNeoXConfig(vocab_size=100, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2)
loader = DataLoader(torch.randint(100, (32, 14)), batch_size=4, shuffle=True)
model = get_peft_model(GPTNeoXForCausalLM(config).to(torch.bfloat16), LoraConfig(task_type="CAUSAL_LM", r=4))
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
model, optimizer, loader = accelerator.prepare(model, optimizer, loader)

model.train()
for tokens in loader:
    with accelerator.accumulate(model):
        loss = model(input_ids=tokens, labels=tokens).loss
        accelerator.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
    accelerator.print(loss.item())
