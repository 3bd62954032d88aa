"""The Trainer reports a larger loss for a prompt-tuned model than the model gives for the same batch."""

import tempfile

import torch
from peft import PromptTuningConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
model = get_peft_model(LlamaForCausalLM(config), PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2))
tokens = torch.tensor([[5, 17, 3, 8]])
expected = model(input_ids=tokens, labels=tokens).loss.item()

with tempfile.TemporaryDirectory() as folder:
    trainer = Trainer(model, TrainingArguments(folder, use_cpu=True, report_to=[]))
    reported = trainer.evaluate([{"input_ids": tokens[0], "labels": tokens[0]}])["eval_loss"]

assert abs(reported - expected) < 1e-3, f"eval_loss is {reported:.3f}, not {expected:.3f}"
