"""A run of two epochs is to end on its best model. It evaluates each epoch, and saves by steps.

The arguments raise. The higher loss counts as better here, so that the best model is not the last: the check compares
the weights with those after the first epoch.
"""

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch
from fixtures.trainer import points, regressor, trainer_for

BEST = {"load_best_model_at_end": True, "metric_for_best_model": "loss", "greater_is_better": True}


def broken():
    _train(eval_strategy="epoch", save_strategy="steps")  # <- The mistake: they differ. "steps" is the default.


def same_strategy():
    _train(eval_strategy="epoch", save_strategy="epoch")


def _train(**strategies):
    model = regressor()
    trainer_for(model, points(), max_steps=2, **BEST, **strategies).train()  # The options go to TrainingArguments.
    check_weights(model, like=lambda: trained(regressor(), batch()))
