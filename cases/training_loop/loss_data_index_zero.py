"""A loop that was written for torch 0.3 logs its loss as loss.data[0].

A loss now has no dimensions, so the index raises. The check compares the logged number with the loss's formula.
"""

import torch

from fixtures.checks import check_values
from fixtures.toys import batch, two_linears


def broken():
    loss = two_linears().loss(*batch())
    _check(loss.data[0])  # <- The mistake: there is no dimension to index.


def item():
    loss = two_linears().loss(*batch())
    _check(loss.item())


def _check(logged):
    x, y = batch()
    check_values(torch.tensor(logged), like=lambda: (two_linears()(x) - y).pow(2).mean(), name="loss")
