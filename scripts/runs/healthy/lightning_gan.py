"""A Lightning GAN in manual mode, with toggled optimizers, spectral norm and validation on fixed noise."""

import lightning as L
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Gan(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.automatic_optimization = False
        self.generator = nn.Sequential(nn.Linear(4, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, 2))
        self.discriminator = nn.Sequential(
            nn.utils.parametrizations.spectral_norm(nn.Linear(2, 32)), nn.LeakyReLU(0.2), nn.Linear(32, 1)
        )
        self.register_buffer("fixed_noise", torch.randn(64, 4))

    def judge(self, points, target):
        logits = self.discriminator(points)
        return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, target))

    def training_step(self, batch, index):
        (real,) = batch
        generator_optimizer, discriminator_optimizer = self.optimizers()

        self.toggle_optimizer(generator_optimizer)
        fake = self.generator(torch.randn(len(real), 4, device=self.device))
        self.manual_backward(self.judge(fake, 1.0))
        generator_optimizer.step()
        generator_optimizer.zero_grad()
        self.untoggle_optimizer(generator_optimizer)

        self.toggle_optimizer(discriminator_optimizer)
        self.manual_backward(self.judge(real, 0.9) + self.judge(fake.detach(), 0.0))
        discriminator_optimizer.step()
        discriminator_optimizer.zero_grad()
        self.untoggle_optimizer(discriminator_optimizer)

    def validation_step(self, batch, index):
        self.log("distance", (self.generator(self.fixed_noise).mean(0) - batch[0].mean(0)).norm())

    def configure_optimizers(self):
        return [
            torch.optim.Adam(part.parameters(), lr=2e-4, betas=(0.5, 0.999))
            for part in (self.generator, self.discriminator)
        ]


L.seed_everything(0)
points = 2 + 0.5 * torch.randn(160, 2)
train = DataLoader(TensorDataset(points[:128]), batch_size=16, shuffle=True)
trainer = L.Trainer(
    max_epochs=3, accelerator="cpu", logger=False, enable_checkpointing=False, enable_progress_bar=False
)
trainer.fit(Gan(), train, DataLoader(TensorDataset(points[128:]), batch_size=32))
