"""With position ids that start again, DeepSeek V3.2 lets the second of two packed rows see the first."""

import torch
from transformers import DeepseekV32Config, DeepseekV32Model

torch.manual_seed(0)
sizes = {"vocab_size": 24, "hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1}
model = DeepseekV32Model(DeepseekV32Config(**sizes, num_attention_heads=2, num_key_value_heads=2)).eval()

alone = model(torch.tensor([[3, 8]]), use_cache=False).last_hidden_state
packed = model(torch.tensor([[5, 17, 3, 8]]), position_ids=torch.tensor([[0, 1, 0, 1]]), use_cache=False)
assert torch.allclose(packed.last_hidden_state[:, 2:], alone, atol=1e-4), "the second row sees the first"
