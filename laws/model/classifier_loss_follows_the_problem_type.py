"""With the problem type of regression a classifier's loss is the squared error, and with many labels the binary one."""

from __future__ import annotations

from functools import partial

import torch

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.references.model_losses import mean_binary_cross_entropy, mean_squared_error
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING

FORMULAS = {"regression": mean_squared_error, "multi_label_classification": mean_binary_cross_entropy}


def law(subject: Architecture) -> None:
    require(subject.takes("labels"), "the model takes no labels")
    model, labels = subject.new(), torch.tensor([[1.0, 0.0, 1.0], [0.0, 0.0, 1.0]])
    for problem_type, formula in FORMULAS.items():
        model.config.problem_type = problem_type
        result = model(**{**subject.batch(lengths=[12, 7]), "labels": labels})
        require(result.logits.any(), "every logit is zero, so any labels would pass")
        check_values(result.loss, like=partial(formula, result.logits, labels), tolerance=ROUNDING, name=problem_type)
