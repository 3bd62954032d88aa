"""Where an epoch ends after two of three batches, their step is that of one batch with the rows of both."""

from __future__ import annotations

from laws.references.loop_checks import check_same_weights
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    # Clipping would hide a gradient of the wrong size.
    plain = subject.where_possible(shuffle=False, clip_norm=0.0, clip_value=0.0)
    accumulated = subject.run(subject.planned(rows=16, batch_size=2, accumulation=3, drop_last=False, **plain))
    large = subject.run(subject.planned(rows=16, batch_size=6, accumulation=1, drop_last=False, **plain))
    check_same_weights(subject, accumulated, like=large)
