"""The logits of a decoder at one position do not depend on the tokens that come after it."""

from __future__ import annotations

import torch

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING

PAST = 5


def law(subject: Architecture) -> None:
    model, batch = subject.new().eval(), subject.batch(lengths=[12, 12])
    decoded = "input_ids" if subject.predicts_next_token else "labels"
    other_future = subject.batch(lengths=[12, 12], seed=2)[decoded][:, PAST:]
    changed = {**batch, decoded: torch.cat([batch[decoded][:, :PAST], other_future], dim=1)}
    before, after = subject.output(model, batch), subject.output(model, changed)
    require(not torch.equal(before, after), "the changed tokens do not reach the decoder")
    check_values(after[:, :PAST], like=lambda: before[:, :PAST], tolerance=ROUNDING, name="logits")
