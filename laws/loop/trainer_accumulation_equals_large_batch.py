"""A step of the Trainer that accumulates several small batches equals a step on all their rows at once.

Rows of even length show whether the step has the right size, and rows of uneven length whether every token weighs the
same. A causal model never predicts a row's first token, so it must not matter whether that has a label.
"""

from __future__ import annotations

from fixtures.checks import check_weights
from fixtures.evidence import require
from fixtures.references import after_step
from fixtures.toys import weights_of
from fixtures.trainer import trainer_for
from laws.subjects.architectures import IGNORED_LABEL, Architecture
from laws.subjects.models import Batch


def law(subject: Architecture) -> None:
    even, uneven = subject.batch(lengths=[12, 12, 12, 12]), subject.batch(lengths=[12, 5, 9, 7])
    if subject.predicts_next_token:
        even["labels"][:, 0] = uneven["labels"][:, 0] = IGNORED_LABEL
    _check_one_step(subject, even, "even_rows")
    if uneven["labels"].dim() == 2:
        _check_one_step(subject, uneven, "uneven_rows")
    if subject.predicts_next_token:
        _check_one_step(subject, subject.batch(lengths=[12, 5, 9, 7]), "first_label")


def _check_one_step(subject: Architecture, batch: Batch, name: str) -> None:
    model, reference = subject.new(), subject.new()
    require(not any("BatchNorm" in type(part).__name__ for part in model.modules()), "batch norm mixes the rows")
    reference.initial_weights = weights_of(reference)
    after_step(reference, (subject.loss(reference, batch), reference))

    rows = [dict(zip(batch, row)) for row in zip(*batch.values())]
    trainer_for(model, rows, per_device_train_batch_size=1, gradient_accumulation_steps=4).train()
    check_weights(model, like=lambda: reference, name=name)
