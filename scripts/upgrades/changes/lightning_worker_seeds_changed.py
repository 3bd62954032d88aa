"""Trains a denoiser with Lightning on waves to which a loader worker adds noise from NumPy."""

import tempfile

import lightning as L
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


class NoisyWaves(Dataset):
    def __len__(self):
        return 30

    def __getitem__(self, index):
        clean = np.sin(np.linspace(0, 6, 16) + index)
        noisy = clean + np.random.normal(scale=0.3, size=16)
        return torch.tensor(noisy[None], dtype=torch.float32), torch.tensor(clean[None], dtype=torch.float32)


class Denoiser(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv1d(1, 8, 3, padding=1), nn.ReLU(), nn.Conv1d(8, 1, 3, padding=1))

    def training_step(self, batch, batch_idx):
        noisy, clean = batch
        return nn.functional.mse_loss(self.layers(noisy), clean)

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=1e-2)


if __name__ == "__main__":
    L.seed_everything(42, workers=True)
    with tempfile.TemporaryDirectory() as folder:
        trainer = L.Trainer(accelerator="cpu", max_epochs=1, default_root_dir=folder, logger=False)
        trainer.fit(Denoiser(), DataLoader(NoisyWaves(), batch_size=6, num_workers=1))
