"""A GAN in Lightning."""

import lightning
import torch
from torch import nn
from torch.utils.data import DataLoader


class Gan(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.automatic_optimization = False
        self.maker = nn.Sequential(nn.Linear(4, 32), nn.LeakyReLU(), nn.Linear(32, 2))
        self.critic = nn.Sequential(nn.Linear(2, 32), nn.LeakyReLU(), nn.Linear(32, 1))

    def training_step(self, real):
        fake = self.maker(torch.randn(len(real), 4))
        losses = (lambda: -self.critic(fake).mean(), lambda: (self.critic(fake.detach()) - self.critic(real)).mean())
        for optimizer, loss in zip(self.optimizers(), losses, strict=True):
            self.toggle_optimizer(optimizer)
            optimizer.zero_grad()
            self.manual_backward(loss())
            optimizer.step()
            self.untoggle_optimizer(optimizer)

    def configure_optimizers(self):
        return [torch.optim.Adam(part.parameters(), 1e-3) for part in (self.maker, self.critic)]


lightning.seed_everything(0)
lightning.Trainer(max_epochs=2, accelerator="cpu").fit(Gan(), DataLoader(torch.randn(64, 2), 16, shuffle=True))
