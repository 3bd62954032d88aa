"""ProphetNet's decoder gives other logits for the first tokens when only later tokens change."""

import torch
from transformers import ProphetNetConfig, ProphetNetForCausalLM

torch.manual_seed(0)
sizes = {"hidden_size": 16, "decoder_ffn_dim": 24, "num_decoder_layers": 2, "num_decoder_attention_heads": 4}
model = ProphetNetForCausalLM(ProphetNetConfig(vocab_size=24, init_std=0.2, **sizes)).eval()

first = model(torch.tensor([[5, 17, 3, 8, 9, 11, 4, 6]])).logits[:, :2]
second = model(torch.tensor([[5, 17, 20, 21, 22, 23, 7, 10]])).logits[:, :2]
assert torch.allclose(first, second, atol=1e-5), (
    f"later tokens move earlier logits by {(first - second).abs().max():.3f}"
)
