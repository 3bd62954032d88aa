"""A row that is padded on the right, with an attention mask that says so, gives the logits of the bare row."""

from __future__ import annotations

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING

LENGTH = 8


def law(subject: Architecture) -> None:
    require(subject.takes("attention_mask"), "the model takes no attention mask")
    model, padded = subject.new().eval(), subject.batch(lengths=[LENGTH])
    bare = {name: values[:, :LENGTH] if values.dim() == 2 else values for name, values in padded.items()}
    with_padding, without = (subject.output(model, batch)[:, :LENGTH] for batch in (padded, bare))
    check_values(with_padding, like=lambda: without, tolerance=ROUNDING, name="logits")
