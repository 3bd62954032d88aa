"""A validation within an epoch erases the gradients that a manually optimized module is accumulating."""

import lightning.pytorch as pl
import torch
from torch.utils.data import DataLoader


class Module(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.automatic_optimization = False

    def training_step(self, batch, index):
        self.manual_backward(-self.weight * batch.sum())
        if (index + 1) % 4 == 0:
            self.optimizers().step()
            self.optimizers().zero_grad()

    def validation_step(self, batch, index):
        pass

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1.0)


def weight_after_four_batches(**options):
    module, quiet = Module(), {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
    trainer = pl.Trainer(accelerator="cpu", max_epochs=1, **quiet, **options)
    trainer.fit(module, DataLoader(torch.ones(4)), DataLoader(torch.ones(1)))
    return module.weight.item()


undisturbed, validated = weight_after_four_batches(), weight_after_four_batches(val_check_interval=3)
assert validated == undisturbed, f"validation changed the update: {validated}, not {undisturbed}"
