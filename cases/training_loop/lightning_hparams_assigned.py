"""A LightningModule from an old tutorial keeps its settings with self.hparams = hparams.

That property can no longer be set, so the constructor raises. The check reads a setting back.
"""

from argparse import Namespace

from fixtures.checks import check_equal
from fixtures.lightning_trainer import pl


def broken():
    class Module(pl.LightningModule):
        def __init__(self, hparams):
            super().__init__()
            self.hparams = hparams  # <- The mistake: hparams is read-only.

    _check(Module(Namespace(width=6)))


def save_hyperparameters():
    class Module(pl.LightningModule):
        def __init__(self, hparams):
            super().__init__()
            self.save_hyperparameters(hparams)

    _check(Module(Namespace(width=6)))


def _check(module):
    check_equal(module.hparams.width, like=lambda: 6, name="setting")
