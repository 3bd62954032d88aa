"""Tune a small BERT on masked tokens with AdaLoRA."""

import torch
from peft import AdaLoraConfig, get_peft_model
from transformers import BertConfig, BertForMaskedLM

torch.manual_seed(8)
corpus = torch.randint(5, 90, (6, 8, 16))
masks = torch.rand(corpus.shape) < 0.2
config = BertConfig(
    vocab_size=90,
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=2,
    num_attention_heads=2,
    hidden_dropout_prob=0.0,
    attention_probs_dropout_prob=0.0,
)
adapter = AdaLoraConfig(init_r=6, target_r=4, lora_alpha=32, total_step=len(corpus), target_modules=["query", "value"])
model = get_peft_model(BertForMaskedLM(config), adapter)
optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], lr=1e-3)

model.train()
for tokens, hidden in zip(corpus, masks, strict=True):
    loss = model(input_ids=tokens.masked_fill(hidden, 4), labels=tokens.masked_fill(~hidden, -100)).loss
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"{loss.item():.4f}")
