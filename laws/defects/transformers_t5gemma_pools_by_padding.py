"""T5Gemma's classifier gives a row other logits when it is padded, as it is in a batch with a longer row."""

import torch
from transformers import T5GemmaConfig, T5GemmaForSequenceClassification

torch.manual_seed(0)
heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 8}
half = {"vocab_size": 24, "hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, **heads}
model = T5GemmaForSequenceClassification(T5GemmaConfig(encoder=dict(half), decoder=dict(half), vocab_size=24)).eval()

bare = model(torch.tensor([[5, 17, 3, 8]]), attention_mask=torch.tensor([[1, 1, 1, 1]])).logits
padded = model(torch.tensor([[5, 17, 3, 8, 0]]), attention_mask=torch.tensor([[1, 1, 1, 1, 0]])).logits
assert torch.allclose(bare, padded, atol=1e-5), f"padding changes the logits from {bare.tolist()} to {padded.tolist()}"
