"""After resize_token_embeddings, CpmAntForCausalLM raises on any input."""

import torch
from transformers import CpmAntConfig, CpmAntForCausalLM

config = CpmAntConfig(vocab_size=24, hidden_size=16, dim_ff=24, dim_head=8, num_attention_heads=2, num_hidden_layers=1)
model = CpmAntForCausalLM(config)
model.resize_token_embeddings(config.vocab_size + 1)
model(torch.tensor([[5, 17, 3, 8]]))
