"""Trains a classifier with dropout in Lightning for an epoch, and resumes it from the checkpoint for another."""

import tempfile

import lightning as L
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Classifier(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(9, 32), nn.ReLU(), nn.Dropout(0.3), nn.Linear(32, 3))

    def training_step(self, batch, batch_idx):
        inputs, labels = batch
        return nn.functional.cross_entropy(self.layers(inputs), labels)

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=5e-3)


L.seed_everything(12)
inputs = torch.randn(24, 9)
loader = DataLoader(TensorDataset(inputs, inputs[:, :3].argmax(1)), batch_size=8)

with tempfile.TemporaryDirectory() as folder:
    options = {"accelerator": "cpu", "default_root_dir": folder, "logger": False}
    first = L.Trainer(max_epochs=1, **options)
    first.fit(Classifier(), loader)
    second = L.Trainer(max_epochs=2, **options)
    second.fit(Classifier(), loader, ckpt_path=first.checkpoint_callback.best_model_path)
