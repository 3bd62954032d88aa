"""from_pretrained leaves the backbone of a Shadow adapter trainable."""

import tempfile

from peft import PeftModel, ShadowConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
model = get_peft_model(LlamaForCausalLM(config), ShadowConfig(task_type="CAUSAL_LM"))

with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    loaded = PeftModel.from_pretrained(LlamaForCausalLM(config), folder, is_trainable=False)

assert not any(weight.requires_grad for weight in loaded.parameters()), "the loaded adapter is not frozen"
