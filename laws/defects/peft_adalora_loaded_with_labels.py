"""The loss of a saved AdaLoRA adapter cannot be evaluated."""

import tempfile

import torch
from peft import AdaLoraConfig, PeftModel, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
model = get_peft_model(LlamaForCausalLM(config), AdaLoraConfig(task_type="CAUSAL_LM", total_step=10))
tokens = torch.tensor([[5, 17, 3]])

with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    loaded = PeftModel.from_pretrained(LlamaForCausalLM(config), folder)

loaded(input_ids=tokens, labels=tokens)
