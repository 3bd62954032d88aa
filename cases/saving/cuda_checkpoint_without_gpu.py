"""Weights that were saved from a GPU are loaded in a process that sees none.

torch.load puts each tensor back where it was, and raises. The check compares the loaded weights with the trained ones.
"""

import torch

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch, two_linears


def broken():
    _check(torch.load(_saved_on_a_gpu()))  # <- The mistake: without map_location, this needs that GPU.


def map_to_cpu():
    _check(torch.load(_saved_on_a_gpu(), map_location="cpu"))


def _saved_on_a_gpu():
    # The first function names the device of each tensor that is saved. The second leaves loading to torch.
    torch.serialization.register_package(0, lambda storage: "cuda:0", lambda storage, location: None)
    torch.save(trained(two_linears(), batch()).state_dict(), "weights.pt")
    return "weights.pt"


def _check(state):
    model = two_linears()
    model.load_state_dict(state)
    check_weights(model, like=lambda: trained(two_linears(), batch()))
