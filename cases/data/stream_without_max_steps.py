"""Trainer is to run one epoch over a stream of eight rows.

It raises, as the stream has no length. The check compares the weights with those after one step on the eight.
"""

from torch.utils.data import IterableDataset
from transformers import Trainer, TrainingArguments

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch
from fixtures.trainer import PLAIN_SGD, QUIET_ON_CPU, points, regressor


class _Stream(IterableDataset):
    def __iter__(self):
        return iter(points())


def broken():
    _train(num_train_epochs=1)  # <- The mistake: nobody knows how long an epoch is.


def set_max_steps():
    _train(max_steps=1)


def _train(**length):
    model = regressor()
    args = TrainingArguments(**length, save_strategy="no", **PLAIN_SGD, **QUIET_ON_CPU)
    Trainer(model, args, train_dataset=_Stream()).train()
    check_weights(model, like=lambda: trained(regressor(), batch()))
