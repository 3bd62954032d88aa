"""A run that is resumed from an epoch's checkpoint misses the ReduceLROnPlateau step of that epoch."""

import tempfile

import lightning.pytorch as pl
import torch
from torch.utils.data import DataLoader


class Module(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.rates = torch.nn.Linear(1, 1), {}

    def training_step(self, batch, index):
        self.rates[self.current_epoch] = self.trainer.optimizers[0].param_groups[0]["lr"]
        self.log("metric", 1.0)  # It never improves, so the rate halves after every epoch but the first.
        return self.layer(batch).sum()

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), lr=1.0)
        scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "monitor": "metric"}}


def rate_of_third_epoch(folder, checkpoint=None):
    module, saving = Module(), pl.callbacks.ModelCheckpoint(folder, "{epoch}", save_top_k=-1)
    trainer = pl.Trainer(accelerator="cpu", max_epochs=3, logger=False, enable_progress_bar=False, callbacks=saving)
    trainer.fit(module, DataLoader(torch.ones(2, 1)), ckpt_path=checkpoint)
    return module.rates[2]


with tempfile.TemporaryDirectory() as folder:
    unbroken, resumed = rate_of_third_epoch(folder), rate_of_third_epoch(folder, f"{folder}/epoch=1.ckpt")
assert resumed == unbroken, f"the resumed run has another rate: {resumed}, not {unbroken}"
