"""Trainer is given only training data, and is asked to evaluate.

It raises. The check compares the reported loss with the model's own on the rows for evaluation.
"""

import torch
from transformers import Trainer

from fixtures.checks import check_values
from fixtures.toys import batch
from fixtures.trainer import arguments, points, regressor


def broken():
    _evaluate(Trainer(regressor(), arguments(), train_dataset=points()[:4]))  # <- The mistake: no eval_dataset.


def give_eval_dataset():
    _evaluate(Trainer(regressor(), arguments(), train_dataset=points()[:4], eval_dataset=points()[4:]))


def _evaluate(trainer):
    x, y = batch()
    loss = torch.tensor(trainer.evaluate()["eval_loss"])
    check_values(loss, like=lambda: regressor().loss(x[4:], y[4:]), name="loss")
