"""Accumulating three batches of two rows trains as batches of six do."""

from __future__ import annotations

from laws.references.loop_checks import check_same_weights
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    # Clipping would hide a gradient that is too large.
    plain = subject.where_possible(shuffle=False, clip_norm=0.0, clip_value=0.0)
    accumulated = subject.run(subject.planned(rows=24, batch_size=2, accumulation=3, **plain))
    large = subject.run(subject.planned(rows=24, batch_size=6, accumulation=1, **plain))
    check_same_weights(subject, accumulated, like=large)
