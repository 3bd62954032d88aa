"""A binary classifier returns one column of logits, and its labels are a flat vector.

The loss does not broadcast, and raises. The check compares the loss with its formula.
"""

import torch
from torch import nn

from fixtures.checks import check_values
from fixtures.toys import noise

LOGITS, LABELS = noise(4, 1), torch.tensor([0.0, 1.0, 1.0, 0.0])


def broken():
    _check(nn.BCEWithLogitsLoss()(LOGITS, LABELS))  # <- The mistake: the shapes are (4, 1) and (4,).


def match_shapes():
    _check(nn.BCEWithLogitsLoss()(LOGITS, LABELS.unsqueeze(1)))


def _check(loss):
    chances = LOGITS[:, 0].sigmoid()
    check_values(loss, like=lambda: -(LABELS * chances.log() + (1 - LABELS) * (1 - chances).log()).mean(), name="loss")
