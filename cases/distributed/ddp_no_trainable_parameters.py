"""A frozen teacher is wrapped in DDP along with the student that learns from it.

DDP refuses a model in which nothing trains. The check compares both students with one that saw all the data.
"""

from torch import nn
from torch.nn.parallel import DistributedDataParallel

from fixtures.checks import check_ranks
from fixtures.ranks import on_two_ranks
from fixtures.references import after_step
from fixtures.toys import batch, both_batches, set_trainable, sgd, toy, two_linears, weights_of


def broken():
    def train(rank):
        teacher = DistributedDataParallel(_frozen_teacher())  # <- The mistake: it has no gradients to average.
        return _distil(teacher, rank)

    check_ranks(on_two_ranks(train), like=_one_process)


def wrap_only_what_trains():
    def train(rank):
        return _distil(_frozen_teacher(), rank)

    check_ranks(on_two_ranks(train), like=_one_process)


@toy
def _frozen_teacher():
    teacher = nn.Linear(4, 4)
    set_trainable(teacher, False)  # Sets requires_grad on each parameter.
    return teacher


def _distil(teacher, rank):
    student, x = DistributedDataParallel(two_linears()), batch(rank)[0]
    nn.functional.mse_loss(student(x), teacher(x)).backward()
    sgd(student).step()
    return weights_of(student.module)


def _one_process():
    student, x = two_linears(), both_batches()[0]
    return after_step(student, (student.loss(x, _frozen_teacher()(x)), student))
