"""Train LoRA+ adapters on the embeddings and attention of a small Llama."""

import torch
from peft import LoraConfig, get_peft_model
from peft.optimizers import create_loraplus_optimizer
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(3)
config = LlamaConfig(vocab_size=96, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4)
model = get_peft_model(LlamaForCausalLM(config), LoraConfig(r=4, target_modules=["embed_tokens", "q_proj", "v_proj"]))
optimizer = create_loraplus_optimizer(
    model, torch.optim.AdamW, lr=1e-3, loraplus_lr_ratio=8, loraplus_lr_embedding=1e-4
)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=6)

model.train()
for tokens in torch.randint(96, (6, 4, 16)):
    loss = model(input_ids=tokens, labels=tokens).loss
    loss.backward()
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()
    print(f"loss {loss.item():.4f}")
