"""ConvBERT gives a row another output when masked padding follows it."""

import torch
from transformers import ConvBertConfig, ConvBertModel

torch.manual_seed(0)
sizes = {"vocab_size": 24, "hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}
model = ConvBertModel(ConvBertConfig(**sizes, embedding_size=16, initializer_range=0.5)).eval()

bare = model(torch.tensor([[5, 17, 3, 8]])).last_hidden_state
padded = model(torch.tensor([[5, 17, 3, 8, 1, 1]]), attention_mask=torch.tensor([[1, 1, 1, 1, 0, 0]])).last_hidden_state
assert torch.allclose(bare, padded[:, :4], atol=1e-5), "masked padding changes the output"
