"""A whole model is frozen for fine-tuning, and the optimizer is given those parameters that still train.

There are none, so the optimizer raises. The check compares the weights with a step of gradient descent on the head.
"""

import torch

from fixtures.checks import check_weights
from fixtures.references import after_step
from fixtures.toys import RATE, batch, set_trainable, two_linears


def broken():
    model = two_linears()
    set_trainable(model, False)  # <- The mistake: this freezes the head too.
    _step_and_check(model)


def unfreeze_the_head():
    model = two_linears()
    set_trainable(model, False)  # Sets requires_grad on each parameter.
    set_trainable(model.second, True)
    _step_and_check(model)


def _step_and_check(model):
    optimizer = torch.optim.SGD([parameter for parameter in model.parameters() if parameter.requires_grad], lr=RATE)
    model.loss(*batch()).backward()
    optimizer.step()
    check_weights(model, like=_reference)


def _reference():
    model = two_linears()
    return after_step(model, (model.loss(*batch()), model.second))
