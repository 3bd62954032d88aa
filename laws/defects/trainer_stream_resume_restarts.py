"""A Trainer that is resumed in its second pass over an IterableDataset starts that pass again."""

import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Stream(torch.utils.data.IterableDataset):
    def __iter__(self):
        return ({"input_ids": number} for number in range(5))


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.batches = torch.nn.Parameter(torch.ones(())), []

    def forward(self, input_ids):
        self.batches.append(input_ids.tolist())
        return {"loss": self.weight * input_ids.sum()}


options = {"use_cpu": True, "report_to": [], "per_device_train_batch_size": 1, "max_steps": 10}
unbroken, resumed = Model(), Model()
with tempfile.TemporaryDirectory() as folder:
    Trainer(unbroken, TrainingArguments(folder, save_steps=7, **options), train_dataset=Stream()).train()
    Trainer(resumed, TrainingArguments(folder, **options), train_dataset=Stream()).train(f"{folder}/checkpoint-7")
expected = unbroken.batches[7:]
assert resumed.batches == expected, f"the resumed run saw other rows: {resumed.batches}, not {expected}"
