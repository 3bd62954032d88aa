"""The loss of a model that marks an answer in a text is the mean of two cross-entropies, of its start and of its end.

A position beyond the row does not count.
"""

from __future__ import annotations

import torch

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.references.model_losses import mean_cross_entropy
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING


def law(subject: Architecture) -> None:
    batch = subject.batch(lengths=[12, 12, 12])
    del batch["labels"]
    starts, ends = torch.tensor([0, 11, 4]), torch.tensor([3, 40, 9])
    result = subject.new()(**batch, start_positions=starts[:, None], end_positions=ends[:, None])
    require(result.start_logits.any(), "every logit is zero, so any positions would pass")
    of_start = mean_cross_entropy(result.start_logits, starts)
    of_end = mean_cross_entropy(result.end_logits, ends.masked_fill(ends >= 12, -100))
    check_values(result.loss, like=lambda: (of_start + of_end) / 2, tolerance=ROUNDING, name="loss")
