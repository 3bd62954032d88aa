"""An adaption prompt that is named after its method is missing from its own state dict."""

import tempfile

import torch
from peft import AdaptionPromptConfig, PeftModel, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
adapter = AdaptionPromptConfig(task_type="CAUSAL_LM", adapter_len=3, adapter_layers=1)
model = get_peft_model(LlamaForCausalLM(config), adapter, adapter_name="adaption_prompt")

with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    loaded = PeftModel.from_pretrained(LlamaForCausalLM(config), f"{folder}/adaption_prompt")

saved, restored = (each.get_base_model().model.layers[1].self_attn.adaption_prompt for each in (model, loaded))
assert torch.equal(saved, restored), "the prompt was not saved"
