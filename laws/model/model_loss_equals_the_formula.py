"""A model's loss is the mean cross-entropy of its logits over the labels that are not -100.

A causal model is given its input as labels, and is scored at each position on the next one.
"""

from __future__ import annotations

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.references.model_losses import mean_cross_entropy
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING


def law(subject: Architecture) -> None:
    require(subject.takes("labels"), "the model takes no labels")
    batch = subject.batch()
    result = subject.new()(**batch)
    logits, labels = result.logits, batch["labels"]
    require(logits.any(), "every logit is zero, so any labels would pass")
    if subject.predicts_next_token:
        logits, labels = logits[:, :-1], labels[:, 1:]
    check_values(result.loss, like=lambda: mean_cross_entropy(logits, labels), tolerance=ROUNDING, name="loss")
