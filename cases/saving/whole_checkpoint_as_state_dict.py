"""A checkpoint holds the weights beside the epoch and the optimizer, and all of it is given to load_state_dict.

The model knows none of those three keys, and raises. The check compares the loaded weights with the trained ones.
"""

import torch

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch, sgd, two_linears


def broken():
    _load(torch.load(_saved()))  # <- The mistake: the weights are one level down.


def take_the_weights():
    _load(torch.load(_saved())["state_dict"])


def not_strict():
    _load(torch.load(_saved()), strict=False)


def _saved():
    model = trained(two_linears(), batch())
    torch.save({"epoch": 1, "state_dict": model.state_dict(), "optimizer": sgd(model).state_dict()}, "last.pt")
    return "last.pt"


def _load(state, strict=True):
    model = two_linears()
    model.load_state_dict(state, strict=strict)
    check_weights(model, like=lambda: trained(two_linears(), batch()))
