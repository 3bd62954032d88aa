"""Fit with Lightning: accumulate, clip, validate, log, save and resume, and optimize by hand."""

import lightning
import torch
from torch.utils.data import DataLoader
from witnesses.observing import network, rows, witness


class _Regression(lightning.LightningModule):
    def __init__(self, interval="step"):
        super().__init__()
        self.network, self.interval, self.seen = network(), interval, []

    def loss(self, batch):
        self.seen.append([batch[0], self.global_step, self.current_epoch, self.training])
        return (self.network(batch[1]) - batch[2]).pow(2).mean()

    def training_step(self, batch):
        loss = self.loss(batch)
        self.log("train", loss, on_epoch=True, batch_size=len(batch[0]))
        return loss

    def validation_step(self, batch):
        self.log("validation", self.loss(batch), batch_size=len(batch[0]))

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), lr=0.1, momentum=0.8)
        schedule = {"scheduler": torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9), "interval": self.interval}
        return {"optimizer": optimizer, "lr_scheduler": schedule}


class _ByHand(_Regression):
    automatic_optimization = False

    def training_step(self, batch):
        self.optimizers().zero_grad()
        self.manual_backward(self.loss(batch))
        self.clip_gradients(self.optimizers(), 0.4, "value")
        self.optimizers().step()
        self.lr_schedulers().step()


def _fit(module, resume=None, **options):
    quiet = {
        "logger": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
        "enable_checkpointing": False,
    }
    trainer = lightning.Trainer(accelerator="cpu", **{"max_epochs": 2, **quiet, **options})
    trainer.fit(module, DataLoader(rows(13), 2), DataLoader(rows(5), 2), ckpt_path=resume)
    trainer.save_checkpoint("last.ckpt")
    return [module, module.seen, dict(trainer.callback_metrics), trainer.global_step, trainer.current_epoch]


@witness
def accumulating():
    return _fit(_Regression(), accumulate_grad_batches=3, gradient_clip_val=1.0)


@witness
def resumed():
    return [_fit(_Regression("epoch")), _fit(_Regression("epoch"), "last.ckpt", max_epochs=4)]


@witness
def limited():
    return _fit(_Regression(), max_epochs=5, max_steps=7, limit_train_batches=4, val_check_interval=2)


@witness
def by_hand():
    return _fit(_ByHand())
