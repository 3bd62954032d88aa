"""The Trainer on a BERT with frozen embeddings and a small rate, stopped mid-epoch and resumed from a checkpoint."""

import torch
from datasets import Dataset
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)


class Preempt(TrainerCallback):
    def on_step_end(self, args, state, control, **kwargs):
        if state.global_step == 8:
            control.should_save = control.should_training_stop = True


def build():
    config = BertConfig(vocab_size=50, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4)
    model = BertForSequenceClassification(config)
    model.bert.embeddings.requires_grad_(False)
    return model


set_seed(0)
ids = torch.randint(1, 50, (112, 10))
data = Dataset.from_dict({"input_ids": ids.tolist(), "labels": (ids[:, 0] % 2).tolist()}).train_test_split(16)
arguments = TrainingArguments(
    "output", num_train_epochs=2, learning_rate=2e-5, eval_strategy="epoch", report_to="none", use_cpu=True
)
common = {"args": arguments, "train_dataset": data["train"], "eval_dataset": data["test"]}
Trainer(build(), callbacks=[Preempt()], **common).train()
Trainer(build(), **common).train(resume_from_checkpoint="output/checkpoint-8")
