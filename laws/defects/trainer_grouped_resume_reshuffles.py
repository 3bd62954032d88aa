"""When rows are grouped by length, a resumed Trainer repeats some rows of its epoch and never sees others."""

import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.batches = torch.nn.Parameter(torch.ones(())), []

    def forward(self, input_ids):
        self.batches.append(input_ids.tolist())
        return {"loss": self.weight * input_ids.sum()}


old = "group_by_length" in TrainingArguments.__dataclass_fields__
grouped = {"group_by_length": True} if old else {"train_sampling_strategy": "group_by_length"}
options = {"use_cpu": True, "report_to": [], "per_device_train_batch_size": 1, "num_train_epochs": 2, **grouped}
rows = [{"input_ids": [number]} for number in range(8)]
unbroken, resumed = Model(), Model()
with tempfile.TemporaryDirectory() as folder:
    Trainer(unbroken, TrainingArguments(folder, save_steps=12, **options), train_dataset=rows).train()
    Trainer(resumed, TrainingArguments(folder, **options), train_dataset=rows).train(f"{folder}/checkpoint-12")
expected = unbroken.batches[12:]
assert resumed.batches == expected, f"the resumed run saw other rows: {resumed.batches}, not {expected}"
