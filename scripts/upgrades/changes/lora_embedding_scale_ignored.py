"""Teach a small Gemma 3 four special tokens, next to a LoRA adapter."""

import tempfile

import torch
from peft import LoraConfig, get_peft_model
from transformers import Gemma3ForCausalLM, Gemma3TextConfig, Trainer, TrainingArguments, set_seed

set_seed(5)
config = Gemma3TextConfig(
    vocab_size=64,
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=2,
    num_attention_heads=2,
    num_key_value_heads=1,
    head_dim=16,
    tie_word_embeddings=False,
    use_cache=False,
)
lora = LoraConfig(task_type="CAUSAL_LM", target_modules=["q_proj", "v_proj"], trainable_token_indices=[60, 61, 62, 63])
model = get_peft_model(Gemma3ForCausalLM(config), lora)

rows = [[60, *text[:5], 61, 62, *text[5:], 63] for text in torch.randint(3, 60, (20, 10)).tolist()]
with tempfile.TemporaryDirectory() as folder:
    args = TrainingArguments(
        folder, per_device_train_batch_size=4, num_train_epochs=1, learning_rate=1e-3, use_cpu=True, report_to="none"
    )
    Trainer(model, args, train_dataset=[{"input_ids": row, "labels": row} for row in rows]).train()
