"""With gradient checkpointing, Poly loses its task_ids in the backward pass."""

import torch
from peft import PolyConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
model = get_peft_model(LlamaForCausalLM(config), PolyConfig(task_type="CAUSAL_LM", target_modules=["q_proj"]))
model.gradient_checkpointing_enable({"use_reentrant": False})
tokens = torch.tensor([[5, 17, 3]])

model.train()(input_ids=tokens, labels=tokens, task_ids=torch.tensor([0])).loss.backward()
