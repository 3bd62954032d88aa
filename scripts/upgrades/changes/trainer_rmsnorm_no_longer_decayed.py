"""Trains a small Qwen2 language model with the Trainer, weight decay and two batches to a step."""

import tempfile

import torch
import transformers

transformers.set_seed(21)
blocks = [{"input_ids": block, "labels": block} for block in torch.randint(0, 72, (32, 12))]
config = transformers.Qwen2Config(
    vocab_size=72,
    hidden_size=24,
    intermediate_size=48,
    num_hidden_layers=2,
    num_attention_heads=2,
    num_key_value_heads=1,
)
model = transformers.AutoModelForCausalLM.from_config(config)

with tempfile.TemporaryDirectory() as folder:
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=4,
        gradient_accumulation_steps=2,
        num_train_epochs=1,
        learning_rate=3e-3,
        weight_decay=0.1,
        report_to=[],
        use_cpu=True,
    )
    trainer = transformers.Trainer(model, arguments, train_dataset=blocks)
    print(trainer.train().training_loss)
