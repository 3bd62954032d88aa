"""Trains a Lightning regressor on easy data until its loss is low enough, and then on harder data."""

import tempfile

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import EarlyStopping
from torch.utils.data import DataLoader, TensorDataset


class Regressor(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(4, 1)

    def training_step(self, batch, batch_idx):
        inputs, targets = batch
        loss = torch.nn.functional.l1_loss(self.linear(inputs).squeeze(1), targets)
        self.log("loss", loss, on_step=False, on_epoch=True)
        return loss

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1, momentum=0.5)


def stage(scale):
    inputs = torch.randn(24, 4)
    return DataLoader(TensorDataset(inputs, scale * inputs.sum(1)), batch_size=8, shuffle=True)


torch.manual_seed(9)
model = Regressor()
with tempfile.TemporaryDirectory() as folder:
    good_enough = EarlyStopping("loss", stopping_threshold=1.5)
    trainer = pl.Trainer(accelerator="cpu", max_epochs=3, callbacks=good_enough, default_root_dir=folder, logger=False)
    trainer.fit(model, stage(0.2))
    trainer.fit(model, stage(3.0))
