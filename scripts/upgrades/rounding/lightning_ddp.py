"""A regression in Lightning, on two ranks."""

import lightning
import torch
from torch import nn
from torch.utils.data import DataLoader


class Regression(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.hidden, self.head = nn.Linear(8, 32), nn.Linear(32, 1)

    def training_step(self, x):
        return nn.functional.mse_loss(self.head(self.hidden(x).tanh()), x[:, :1].square())

    def validation_step(self, x):
        self.log("loss", self.training_step(x), sync_dist=True)

    def configure_optimizers(self):
        optimizer = torch.optim.AdamW(self.parameters(), 1e-2)
        return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1)]


lightning.seed_everything(0)
loaders = [DataLoader(torch.randn(64, 8), 8) for _ in range(2)]
options = {"accumulate_grad_batches": 2, "gradient_clip_val": 0.5, "strategy": "ddp", "devices": 2}
lightning.Trainer(max_epochs=3, accelerator="cpu", **options).fit(Regression(), *loaders)
