"""Adapt the experts in the last layer of a small Mixtral with LoRA."""

import torch
from peft import LoraConfig, get_peft_model
from transformers import MixtralConfig, MixtralForCausalLM

config = MixtralConfig(
    vocab_size=72,
    hidden_size=32,
    intermediate_size=48,
    num_hidden_layers=3,
    num_attention_heads=4,
    num_key_value_heads=2,
    num_local_experts=4,
)
lora = LoraConfig(r=4, lora_dropout=0.1, target_modules=["w1", "w2"], layers_to_transform=[2])
model = get_peft_model(MixtralForCausalLM(config), lora)
optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3)

model.train()
for step in range(5):
    tokens = torch.randint(72, (4, 24))
    loss = model(input_ids=tokens, labels=tokens).loss
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    print(step, loss.item())
