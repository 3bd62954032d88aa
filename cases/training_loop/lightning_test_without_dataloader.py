"""A script calls trainer.test after fit, and nothing provides data for testing.

Lightning raises. The check compares the reported test loss with that of the model after one step of gradient descent.
"""

import torch

from fixtures.checks import check_values
from fixtures.lightning_trainer import Trainee, fit, loader
from fixtures.references import trained
from fixtures.toys import batch, two_linears


def broken():
    module = Module(two_linears())
    trainer = fit(module, batch(0))  # Trainer(...).fit, on one batch.
    trainer.test(module)  # <- The mistake: neither the call nor the module has test data.
    _check(trainer)


def pass_the_data():
    module = Module(two_linears())
    trainer = fit(module, batch(0))
    trainer.test(module, loader(batch(1)))
    _check(trainer)


def define_the_hook():
    module = WithTestData(two_linears())
    trainer = fit(module, batch(0))
    trainer.test(module)
    _check(trainer)


class Module(Trainee):  # A LightningModule that trains its model with SGD.
    def test_step(self, data, index):
        self.log("test_loss", self.model.loss(*data))


class WithTestData(Module):
    def test_dataloader(self):
        return loader(batch(1))


def _check(trainer):
    loss = torch.as_tensor(trainer.callback_metrics.get("test_loss", float("nan")))
    check_values(loss, like=lambda: trained(two_linears(), batch(0)).loss(*batch(1)), name="test_loss")
