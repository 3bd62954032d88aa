"""Trains a small Llama on answers of uneven length with the Trainer on two ranks."""

import random
import tempfile

from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments, set_seed

set_seed(5)
examples = []
for _ in range(16):
    tokens = random.choices(range(3, 80), k=24)
    prompt = random.randint(2, 21)
    examples.append({"input_ids": tokens, "labels": [-100] * prompt + tokens[prompt:]})

config = LlamaConfig(vocab_size=80, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2)
model = LlamaForCausalLM(config)

with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(
        output_dir=folder,
        per_device_train_batch_size=2,
        num_train_epochs=1,
        learning_rate=1e-3,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        ddp_backend="gloo",
        ddp_find_unused_parameters=False,
    )
    Trainer(model=model, args=arguments, train_dataset=examples).train()
