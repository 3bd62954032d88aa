"""A job is killed while it writes a checkpoint over the previous one, and the next job loads that file.

The file lacks its end, so torch.load raises. The check compares what is loaded with the last complete checkpoint.
"""

import os

import torch

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch, two_linears


def broken():
    def save(model, killed):
        _write(model, "last.pt", killed)  # <- The mistake: the only good copy is overwritten in place.

    _save_twice_and_resume(save)


def write_then_rename():
    def save(model, killed):
        _write(model, "last.pt.part", killed)
        if not killed:
            os.replace("last.pt.part", "last.pt")

    _save_twice_and_resume(save)


def _write(model, path, killed):
    torch.save(model.state_dict(), path)
    if killed:
        os.truncate(path, os.path.getsize(path) - 8)


def _save_twice_and_resume(save):
    save(trained(two_linears(), batch(0)), killed=False)
    save(trained(two_linears(), batch(0), batch(1)), killed=True)
    model = two_linears()
    model.load_state_dict(torch.load("last.pt"))
    check_weights(model, like=lambda: trained(two_linears(), batch(0)))
