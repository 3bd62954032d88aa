"""When training groups rows by length, Trainer.predict returns its predictions in a shuffled order."""

import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Echo(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(()))

    def forward(self, input_ids):
        return {"logits": self.weight * input_ids}


old = "group_by_length" in TrainingArguments.__dataclass_fields__
grouped = {"group_by_length": True} if old else {"train_sampling_strategy": "group_by_length"}
rows = [{"input_ids": [number]} for number in range(8)]
with tempfile.TemporaryDirectory() as folder:
    trainer = Trainer(Echo(), TrainingArguments(folder, use_cpu=True, report_to=[], **grouped))
    predictions = trainer.predict(rows).predictions.flatten().tolist()
assert predictions == list(range(8)), f"the predictions are not in the order of the rows: {predictions}"
