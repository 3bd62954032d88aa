"""RoFormerForCausalLM cannot be trained with gradient checkpointing under its default use_cache=True."""

import torch
from transformers import RoFormerConfig, RoFormerForCausalLM

sizes = {"vocab_size": 24, "hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}
model = RoFormerForCausalLM(RoFormerConfig(**sizes, is_decoder=True)).train()
model.gradient_checkpointing_enable()

tokens = torch.tensor([[5, 17, 3, 8]])
model(input_ids=tokens, labels=tokens).loss.backward()
