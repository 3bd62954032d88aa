"""A script that was written for torchrun is started with plain python.

init_process_group looks for the variables that a launcher sets, and raises. The check compares a step under DDP with
one of gradient descent.
"""

import os

import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch, sgd, two_linears


def broken():
    _as_plain_python()
    dist.init_process_group("gloo", init_method="env://")  # <- The mistake: nothing has set RANK.
    _train(DistributedDataParallel)


def group_of_one():
    _as_plain_python()
    dist.init_process_group("gloo", init_method="file://" + os.path.abspath("meeting"), rank=0, world_size=1)
    _train(DistributedDataParallel)


def only_when_launched():
    _as_plain_python()
    if "RANK" in os.environ:
        dist.init_process_group("gloo", init_method="env://")
    _train(DistributedDataParallel if dist.is_initialized() else lambda model: model)


def _as_plain_python():
    for name in ("RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"):
        os.environ.pop(name, None)


def _train(wrap):
    model, (x, y) = two_linears(), batch()
    wrapped = wrap(model)
    nn.functional.mse_loss(wrapped(x), y).backward()
    sgd(model).step()
    check_weights(model, like=lambda: trained(two_linears(), batch()))
