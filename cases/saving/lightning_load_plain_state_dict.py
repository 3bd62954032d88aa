"""A file of weights that torch.save wrote is given to Lightning's load_from_checkpoint.

Lightning looks for the entries of its own checkpoints, and raises. The check compares the loaded weights with the
trained ones.
"""

import torch

from fixtures.checks import check_weights
from fixtures.lightning_trainer import Trainee, fit
from fixtures.references import trained
from fixtures.toys import batch, two_linears


def broken():
    _check(Module.load_from_checkpoint(_saved_by_torch()))  # <- The mistake: no Trainer wrote this file.


def load_state_dict():
    module = Module()
    module.load_state_dict(torch.load(_saved_by_torch()))
    _check(module)


def save_with_trainer():
    fit(Module(), batch()).save_checkpoint("trained.ckpt")
    _check(Module.load_from_checkpoint("trained.ckpt"))


class Module(Trainee):  # A LightningModule that trains its model with SGD.
    def __init__(self):
        super().__init__(two_linears())


def _saved_by_torch():
    module = Module()
    fit(module, batch())
    torch.save(module.state_dict(), "weights.ckpt")
    return "weights.ckpt"


def _check(loaded):
    check_weights(loaded.model, like=lambda: trained(two_linears(), batch()))
