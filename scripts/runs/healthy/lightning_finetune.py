"""Lightning with a backbone that joins the optimizer later, a batch skipped by returning None, and validation."""

import lightning as L
import torch
import torch.nn.functional as F
from lightning.pytorch.callbacks import BackboneFinetuning
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Transfer(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.backbone = nn.Sequential(nn.Linear(10, 32), nn.BatchNorm1d(32), nn.ReLU())
        self.head = nn.Linear(32, 3)

    def forward(self, x):
        return self.head(self.backbone(x))

    def training_step(self, batch, index):
        x, y = batch
        if (y == -100).all():
            return None
        return F.cross_entropy(self(x), y)

    def validation_step(self, batch, index):
        self.log("validation_loss", F.cross_entropy(self(batch[0]), batch[1]))

    def configure_optimizers(self):
        return torch.optim.Adam([p for p in self.parameters() if p.requires_grad], lr=1e-2)


L.seed_everything(0)
features = torch.randn(160, 10)
labels = features[:, :3].argmax(1)
labels[32:48] = -100
train = DataLoader(TensorDataset(features[:128], labels[:128]), batch_size=16)
validation = DataLoader(TensorDataset(features[128:], labels[128:]), batch_size=16)
trainer = L.Trainer(
    max_epochs=4,
    callbacks=[BackboneFinetuning(unfreeze_backbone_at_epoch=1)],
    accelerator="cpu",
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
)
trainer.fit(Transfer(), train, validation)
