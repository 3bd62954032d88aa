"""dataloader_drop_last has no effect on an IterableDataset."""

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


model, options = Model(), {"use_cpu": True, "report_to": [], "per_device_train_batch_size": 2, "max_steps": 3}
with tempfile.TemporaryDirectory() as folder:
    Trainer(model, TrainingArguments(folder, dataloader_drop_last=True, **options), train_dataset=Stream()).train()
assert all(len(batch) == 2 for batch in model.batches), f"the short batch was not dropped: {model.batches}"
