"""Pretrains a four-layer GPT-2 from scratch to continue arithmetic progressions."""

import torch
from transformers import GPT2Config, GPT2LMHeadModel, get_cosine_schedule_with_warmup, set_seed

STEPS = 6
VOCABULARY = 64

set_seed(11)
config = GPT2Config(vocab_size=VOCABULARY, n_positions=16, n_embd=32, n_layer=4, n_head=2)
config.bos_token_id = config.eos_token_id = 0
model = GPT2LMHeadModel(config)
optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3, betas=(0.9, 0.95))
schedule = get_cosine_schedule_with_warmup(optimizer, 1, STEPS)

for step in range(STEPS):
    strides = torch.arange(1, 9).unsqueeze(1)
    tokens = (step + strides * torch.arange(16)) % VOCABULARY
    loss = model(tokens, labels=tokens).loss
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    schedule.step()
    print(step, round(loss.item(), 4))
