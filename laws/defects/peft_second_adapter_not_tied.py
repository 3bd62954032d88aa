"""An adapter with a tied embedding and head loses its head if it is the second on a model."""

import tempfile

import torch
from peft import LoraConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(0)
config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
config.tie_word_embeddings = True
lora = LoraConfig(target_modules=["q_proj"], modules_to_save=["embed_tokens"], ensure_weight_tying=True)
model = get_peft_model(LlamaForCausalLM(config), lora).eval()
model.get_input_embeddings().modules_to_save["default"].weight.data *= 2  # As if it had been trained.
tokens = torch.tensor([[5, 17, 3]])
expected = model(tokens).logits

with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder, save_embedding_layers=False)
    model.load_adapter(folder, "again")
model.set_adapter("again")

assert torch.allclose(model(tokens).logits, expected), "the adapter gives another output when it is loaded second"
