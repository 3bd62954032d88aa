"""After a checkpoint from a stream's last batch, the next epoch does not count its batches from 0."""

import tempfile

import lightning.pytorch as pl
import torch
from torch.utils.data import DataLoader, IterableDataset


class Stream(IterableDataset):
    def __iter__(self):
        return iter(torch.ones(3, 1))


class Module(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.batches = torch.nn.Linear(1, 1), []

    def training_step(self, batch, index):
        self.batches.append((self.current_epoch, index))
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


def batches(folder, checkpoint=None):
    module, saving = Module(), pl.callbacks.ModelCheckpoint(folder, "{step}", every_n_train_steps=3, save_top_k=-1)
    trainer = pl.Trainer(accelerator="cpu", max_epochs=2, logger=False, enable_progress_bar=False, callbacks=saving)
    trainer.fit(module, DataLoader(Stream()), ckpt_path=checkpoint)
    return module.batches


with tempfile.TemporaryDirectory() as folder:
    unbroken, resumed = batches(folder), batches(folder, f"{folder}/step=3.ckpt")
assert resumed == unbroken[3:], f"the resumed run has other batch indices: {resumed}, not {unbroken[3:]}"
