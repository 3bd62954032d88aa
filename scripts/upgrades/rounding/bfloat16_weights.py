"""Llama in bfloat16."""

import torch
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(0)
size = {
    "vocab_size": 200,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
}
config = LlamaConfig(**size, attn_implementation="sdpa" if torch.__version__ >= "2.6" else "eager")
model = LlamaForCausalLM(config).to(torch.bfloat16)
optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
for _ in range(12):
    ids = torch.randint(200, (4, 32))
    model(ids, labels=ids).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
    optimizer.step()
    optimizer.zero_grad()
