"""GIT takes text without an image, but cannot compute a loss for it."""

import torch
from transformers import GitConfig, GitForCausalLM

sizes = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}
model = GitForCausalLM(GitConfig(vision_config=sizes, vocab_size=200, **sizes))
tokens = torch.tensor([[5, 17, 3, 8]])

assert model(input_ids=tokens).logits.shape == (1, 4, 200)
model(input_ids=tokens, labels=tokens)
