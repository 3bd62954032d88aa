"""Checkpointing that is switched on after wrapping, as the Trainer does it, escapes the check of prefix tuning."""

import torch
from peft import PrefixTuningConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
model = get_peft_model(LlamaForCausalLM(config), PrefixTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2))
model.gradient_checkpointing_enable()
tokens = torch.tensor([[5, 17, 3]])

model.train()(input_ids=tokens, labels=tokens).loss.backward()
