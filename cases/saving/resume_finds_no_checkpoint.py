"""A run saves a checkpoint after one step. A second run is to take one more, and resumes from output_dir.

The checkpoint is a folder below that, so Trainer raises. The check compares the weights with those after two steps.
"""

import os

from transformers.trainer_utils import get_last_checkpoint

from fixtures.checks import check_weights
from fixtures.references import trained
from fixtures.toys import batch
from fixtures.trainer import points, regressor, trainer_for


def broken():
    _first_run()
    _resume("run")  # <- The mistake: the checkpoint is run/checkpoint-1.


def last_checkpoint():
    _first_run()
    _resume(get_last_checkpoint("run"))


def _first_run():
    trainer_for(regressor(), points(), save_strategy="steps", save_steps=1).train()
    os.remove("run/checkpoint-1/rng_state.pth")  # Reading it is another failure: trainer_resume_rng_weights_only.


def _resume(checkpoint):
    model = regressor()
    model.layer.weight.data.zero_()  # Only the checkpoint can put this right.
    trainer_for(model, points(), max_steps=2).train(resume_from_checkpoint=checkpoint)
    check_weights(model, like=lambda: trained(regressor(), batch(), batch()))
