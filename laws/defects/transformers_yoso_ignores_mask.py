"""YOSO attends to masked tokens: its output with a mask is exactly its output with none."""

import torch
from transformers import YosoConfig, YosoModel

config = YosoConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=1, num_attention_heads=2)
model, tokens = YosoModel(config).eval(), torch.tensor([[5, 17, 3, 8, 9, 11]])

masked = model(tokens, attention_mask=torch.tensor([[1, 1, 1, 0, 0, 0]])).last_hidden_state
unmasked = model(tokens, attention_mask=torch.tensor([[1, 1, 1, 1, 1, 1]])).last_hidden_state
assert not torch.equal(masked, unmasked), "the attention mask has no effect"
