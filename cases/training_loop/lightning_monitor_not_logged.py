"""EarlyStopping watches "val_loss", and the module logs its loss as "valid/loss".

The callback raises after the first epoch. No loss here improves by enough, so the check compares the weights with two
steps of gradient descent, after which training should stop.
"""

from fixtures.checks import check_weights
from fixtures.lightning_trainer import Trainee, fit, loader, pl
from fixtures.references import trained
from fixtures.toys import batch, two_linears


def broken():
    _fit_and_check(monitor="val_loss")  # <- The mistake: nothing is logged under this name.


def logged_name():
    _fit_and_check(monitor="valid/loss")


def not_strict():
    _fit_and_check(monitor="val_loss", strict=False)


class Module(Trainee):  # A LightningModule that trains its model with SGD.
    def val_dataloader(self):
        return loader(batch(seed=1))

    def validation_step(self, data, index):
        self.log("valid/loss", self.model.loss(*data))


def _fit_and_check(**settings):
    model, stopping = two_linears(), pl.callbacks.EarlyStopping(min_delta=100, patience=1, mode="min", **settings)
    fit(Module(model), batch(), max_epochs=5, callbacks=[stopping])  # Trainer(...).fit, on one batch.
    check_weights(model, like=lambda: trained(two_linears(), batch(), batch()))
