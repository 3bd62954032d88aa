"""CpmAntForCausalLM gives other logits for the first tokens when only later tokens change."""

import torch
from transformers import CpmAntConfig, CpmAntForCausalLM

torch.manual_seed(0)
config = CpmAntConfig(vocab_size=24, hidden_size=16, dim_ff=24, dim_head=8, num_attention_heads=2, num_hidden_layers=1)
model = CpmAntForCausalLM(config).eval()

first, second = (model(torch.tensor([[5, 17, *rest]])).logits[:, :2] for rest in ([3, 8], [20, 21]))
assert torch.allclose(first, second, atol=1e-5), "later tokens move earlier logits"
