"""After a checkpoint from an epoch's last step, the next epoch runs without on_train_epoch_start."""

import tempfile

import lightning.pytorch as pl
import torch
from torch.utils.data import DataLoader


class Module(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.events = torch.nn.Linear(1, 1), []

    def on_train_epoch_start(self):
        self.events.append(f"start of {self.current_epoch}")

    def training_step(self, batch, index):
        self.events.append(f"batch {self.current_epoch}.{index}")
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def events(folder, checkpoint=None):
    module, saving = Module(), pl.callbacks.ModelCheckpoint(folder, "{step}", every_n_train_steps=2, save_top_k=-1)
    trainer = pl.Trainer(accelerator="cpu", max_epochs=2, logger=False, enable_progress_bar=False, callbacks=saving)
    trainer.fit(module, DataLoader(torch.ones(2, 1)), ckpt_path=checkpoint)
    return module.events


with tempfile.TemporaryDirectory() as folder:
    unbroken, resumed = events(folder), events(folder, f"{folder}/step=2.ckpt")
assert "start of 1" in resumed, f"the epoch started without its hook: {resumed}, not {unbroken[3:]}"
