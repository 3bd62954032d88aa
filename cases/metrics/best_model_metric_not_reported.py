"""compute_metrics reports "error", and the best checkpoint is to be picked by "mae".

Trainer raises after its first evaluation. The check compares the best metric with the error after one step.
"""

import torch
from transformers import Trainer

from fixtures.checks import check_values
from fixtures.references import trained
from fixtures.toys import batch
from fixtures.trainer import arguments, points, regressor


def broken():
    _train(metric_for_best_model="mae")  # <- The mistake: compute_metrics has no such key.


def use_its_key():
    _train(metric_for_best_model="error")


def _metrics(output):
    return {"error": float(abs(output.predictions - output.label_ids).mean())}


def _train(**options):
    args = arguments(eval_strategy="epoch", save_strategy="epoch", greater_is_better=False, **options)
    trainer = Trainer(regressor(), args, train_dataset=points(), eval_dataset=points(), compute_metrics=_metrics)
    trainer.train()
    x, y = batch()
    best = torch.tensor(trainer.state.best_metric)
    check_values(best, like=lambda: (trained(regressor(), (x, y)).layer(x) - y).abs().mean(), name="best_metric")
