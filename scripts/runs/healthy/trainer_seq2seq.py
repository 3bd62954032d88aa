"""The Seq2SeqTrainer on a T5 with shared embeddings, Adafactor, bfloat16, padded labels and generation to evaluate."""

import torch
from datasets import Dataset
from transformers import Seq2SeqTrainer, Seq2SeqTrainingArguments, T5Config, T5ForConditionalGeneration, set_seed

set_seed(0)
ids = torch.randint(2, 40, (112, 8))
mask = torch.arange(8) < torch.randint(3, 9, (112, 1))
columns = {"input_ids": ids * mask, "attention_mask": mask.long(), "labels": ids.masked_fill(~mask, -100)}
data = Dataset.from_dict({name: values.tolist() for name, values in columns.items()}).train_test_split(16)
config = T5Config(vocab_size=40, d_model=32, d_kv=8, d_ff=64, num_layers=2, num_heads=4, decoder_start_token_id=0)
arguments = Seq2SeqTrainingArguments(
    "output",
    num_train_epochs=2,
    optim="adafactor",
    learning_rate=1e-3,
    lr_scheduler_type="constant",
    bf16=True,
    eval_strategy="epoch",
    predict_with_generate=True,
    generation_max_length=8,
    save_strategy="no",
    report_to="none",
    use_cpu=True,
)
Seq2SeqTrainer(
    T5ForConditionalGeneration(config),
    arguments,
    train_dataset=data["train"],
    eval_dataset=data["test"],
    compute_metrics=lambda result: {"length": (result.predictions > 0).sum(1).mean()},
).train()
