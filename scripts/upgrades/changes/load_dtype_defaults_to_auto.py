"""Fine-tunes a small Qwen2 language model from a checkpoint that was published in bfloat16."""

import tempfile

import torch
from transformers import AutoModelForCausalLM, Qwen2Config, Qwen2ForCausalLM

torch.manual_seed(3)
documents = torch.randint(0, 96, (6, 4, 20))
config = Qwen2Config(
    vocab_size=96,
    hidden_size=32,
    intermediate_size=48,
    num_hidden_layers=2,
    num_attention_heads=4,
    num_key_value_heads=2,
)
published = Qwen2ForCausalLM(config)
for weight in published.parameters():
    if weight.dim() == 2:
        torch.nn.init.xavier_uniform_(weight)

with tempfile.TemporaryDirectory() as folder:
    published.to(torch.bfloat16).save_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder)
    model.train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5)
    for step, tokens in enumerate(documents):
        loss = model(input_ids=tokens, labels=tokens).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"step {step}: loss {loss.item():.4f}")
