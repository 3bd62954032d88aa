"""Weights are saved from a model inside DataParallel, and loaded into a plain one.

Every saved key starts with "module.", so none matches and the load raises. The check compares the loaded weights with
the trained ones.
"""

from torch import nn

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch, two_linears


def broken():
    _load(nn.DataParallel(_trained()).state_dict())  # <- The mistake: this is the wrapper's state dict.


def save_inner_module():
    _load(nn.DataParallel(_trained()).module.state_dict())


def strip_prefix():
    state = nn.DataParallel(_trained()).state_dict()
    _load({key[len("module.") :]: value for key, value in state.items()})


def not_strict():
    _load(nn.DataParallel(_trained()).state_dict(), strict=False)


def _load(state, strict=True):
    model = two_linears()
    model.load_state_dict(state, strict=strict)
    check_weights(model, like=_trained)


def _trained():
    return trained(two_linears(), batch())
