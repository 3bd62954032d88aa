"""The Trainer reports 3/4 of the loss that GPT-2 gives for the same row of four tokens."""

import tempfile

import torch
from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments

config = GPT2Config(vocab_size=24, n_embd=16, n_layer=1, n_head=2, embd_pdrop=0.0, attn_pdrop=0.0, resid_pdrop=0.0)
model, tokens = GPT2LMHeadModel(config), torch.tensor([[5, 17, 3, 8]])
expected = model(input_ids=tokens, labels=tokens).loss.item()

with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(folder, max_steps=1, use_cpu=True, report_to=[])
    trainer = Trainer(model, arguments, train_dataset=[{"input_ids": tokens[0], "labels": tokens[0]}])
    reported = trainer.train().training_loss

assert abs(reported - expected) < 1e-3, f"the Trainer's loss is {reported / expected:.2f} of the model's"
