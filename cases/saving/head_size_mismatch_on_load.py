"""Weights that were trained for five classes are loaded into a model for three.

The head has another shape, so the load raises. The check compares the loaded backbone with the pretrained one.
"""

from collections import OrderedDict

import torch
from torch import nn

from fixtures.checks import check_values


def broken():
    _load(_pretrained().state_dict(), strict=True)  # <- The mistake: this includes the head for five classes.


def not_strict():
    _load(_pretrained().state_dict(), strict=False)


def leave_out_the_head():
    state = {key: value for key, value in _pretrained().state_dict().items() if not key.startswith("fc.")}
    _load(state, strict=False)


def _classifier(classes, seed):
    torch.manual_seed(seed)
    return nn.Sequential(OrderedDict(backbone=nn.Linear(4, 4), fc=nn.Linear(4, classes)))


def _pretrained():
    return _classifier(classes=5, seed=0)


def _load(state, strict):
    model = _classifier(classes=3, seed=1)
    model.load_state_dict(state, strict=strict)
    check_values(model.backbone.weight, like=lambda: _pretrained().backbone.weight, name="backbone")
