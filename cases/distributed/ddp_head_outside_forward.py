"""A model's head is applied outside the forward pass of DDP, which is told to search for unused parameters.

The search takes the head for unused and marks it ready, so its real gradient marks it a second time and raises. The
check compares both ranks with one process that saw all the data.
"""

import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from fixtures.checks import check_ranks
from fixtures.ranks import on_two_ranks
from fixtures.references import after_step
from fixtures.toys import batch, both_batches, sgd, toy, weights_of


def broken():
    def train(rank):
        ddp = DistributedDataParallel(_model(), find_unused_parameters=True)
        x, y = batch(rank)
        outputs = ddp.module.head(ddp(x, with_head=False))  # <- The mistake: DDP does not see that the head is used.
        return _step(ddp, outputs, y)

    check_ranks(on_two_ranks(train), like=_one_process)


def head_inside_forward():
    def train(rank):
        ddp = DistributedDataParallel(_model(), find_unused_parameters=True)
        x, y = batch(rank)
        return _step(ddp, ddp(x, with_head=True), y)

    check_ranks(on_two_ranks(train), like=_one_process)


def no_search_for_unused():
    def train(rank):
        ddp = DistributedDataParallel(_model(), find_unused_parameters=False)
        x, y = batch(rank)
        return _step(ddp, ddp.module.head(ddp(x, with_head=False)), y)

    check_ranks(on_two_ranks(train), like=_one_process)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.trunk, self.head = nn.Linear(4, 4), nn.Linear(4, 4)

    def forward(self, x, with_head):
        features = torch.tanh(self.trunk(x))
        return self.head(features) if with_head else features


@toy
def _model():
    return Model()


def _step(ddp, outputs, y):
    nn.functional.mse_loss(outputs, y).backward()
    sgd(ddp).step()
    return weights_of(ddp.module)


def _one_process():
    model, (x, y) = _model(), both_batches()
    return after_step(model, ((model(x, with_head=True) - y).pow(2).mean(), model))
