"""After resize_token_embeddings, EsmForMaskedLM raises on any input."""

import torch
from transformers import EsmConfig, EsmForMaskedLM

sizes = {"vocab_size": 24, "hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}
model = EsmForMaskedLM(EsmConfig(**sizes, pad_token_id=1))
model.resize_token_embeddings(25)
model(torch.tensor([[5, 17, 3, 8]]))
