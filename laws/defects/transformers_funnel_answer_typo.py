"""FunnelForQuestionAnswering fails on positions of shape (batch, 1), which its code sets out to accept."""

import torch
from transformers import FunnelConfig, FunnelForQuestionAnswering

config = FunnelConfig(vocab_size=24, d_model=16, d_inner=24, n_head=2, d_head=8, block_sizes=[1, 1])
model, tokens = FunnelForQuestionAnswering(config), torch.tensor([[5, 17, 3, 8, 11, 2]])

model(tokens, start_positions=torch.tensor([1]), end_positions=torch.tensor([3]))
model(tokens, start_positions=torch.tensor([[1]]), end_positions=torch.tensor([[3]]))
