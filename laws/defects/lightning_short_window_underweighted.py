"""Where an epoch ends before accumulate_grad_batches batches are in, their step is too small."""

import lightning.pytorch as pl
import torch
from torch.utils.data import DataLoader


class Module(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def training_step(self, batch, index):
        return -self.weight * batch.mean()  # The gradient is -1, for a batch of any size.

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1.0)


def weight_after_five_rows(batch_size, accumulation):
    module, quiet = Module(), {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
    trainer = pl.Trainer(accelerator="cpu", max_epochs=1, accumulate_grad_batches=accumulation, **quiet)
    trainer.fit(module, DataLoader(torch.ones(5), batch_size))
    return module.weight.item()


large, accumulated = weight_after_five_rows(4, 1), weight_after_five_rows(1, 4)
assert accumulated == large, f"the last step is too small: the weight is {accumulated}, not {large}"
