"""XLMWithLMHeadModel says that it shifts the labels, and scores each position on its own token."""

import torch
from torch.nn.functional import cross_entropy
from transformers import XLMConfig, XLMWithLMHeadModel

torch.manual_seed(0)
model = XLMWithLMHeadModel(XLMConfig(vocab_size=24, emb_dim=16, n_layers=1, n_heads=2, causal=True)).eval()
tokens = torch.tensor([[5, 17, 3, 8]])

# From the docstring of forward: "the labels **are shifted** inside the model, i.e. you can set labels = input_ids".
result = model(input_ids=tokens, labels=tokens)
on_next, on_same = cross_entropy(result.logits[0, :-1], tokens[0, 1:]), cross_entropy(result.logits[0], tokens[0])
assert torch.isclose(result.loss, on_next), f"the loss is not shifted: {result.loss:.4f}, and unshifted {on_same:.4f}"
