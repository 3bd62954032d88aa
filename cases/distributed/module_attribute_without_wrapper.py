"""A script that was written for DDP saves model.module, and is run as one process, where nothing wraps the model.

The model has no such attribute, and raises. The check compares the saved weights with the model's own.
"""

from torch import nn

from fixtures.checks import check_values
from fixtures.toys import two_linears

WRAPPERS = (nn.DataParallel, nn.parallel.DistributedDataParallel)


def broken():
    model = two_linears()
    _check(model.module.state_dict())  # <- The mistake: only a wrapper has .module.


def unwrap_if_wrapped():
    for model in (two_linears(), nn.DataParallel(two_linears())):
        inner = model.module if isinstance(model, WRAPPERS) else model
        _check(inner.state_dict())


def _check(state):
    check_values(state["first.weight"], like=lambda: two_linears().first.weight, name="saved_weights")
