"""from_pretrained overwrites a trained row of Funnel's embedding, which is also a row of its head, with zeros."""

import tempfile

import torch
from transformers import FunnelConfig, FunnelForMaskedLM

config = FunnelConfig(vocab_size=24, d_model=16, d_inner=24, n_head=2, d_head=8, block_sizes=[1, 1], pad_token_id=0)
model, tokens = FunnelForMaskedLM(config), torch.tensor([[5, 17, 3, 8, 11, 2]])
model(input_ids=tokens, labels=tokens).loss.backward()
torch.optim.AdamW(model.parameters(), lr=0.1).step()

with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    loaded = FunnelForMaskedLM.from_pretrained(folder)

saved_row, loaded_row = model.lm_head.weight[0], loaded.lm_head.weight[0]
assert torch.equal(loaded_row, saved_row), f"the padding row was loaded as {loaded_row.tolist()}"
