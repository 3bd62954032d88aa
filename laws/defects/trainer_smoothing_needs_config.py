"""With label smoothing, a Trainer cannot be made for a plain torch module."""

import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Classifier(torch.nn.Linear):
    def forward(self, features, labels=None):
        return {"logits": super().forward(features)}


rows = [{"features": [0.5, 1.0], "labels": 1}]
with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(folder, use_cpu=True, report_to=[], label_smoothing_factor=0.1)
    Trainer(Classifier(2, 3), arguments, train_dataset=rows).train()
