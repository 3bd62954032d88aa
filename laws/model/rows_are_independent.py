"""In eval mode, a row gives the same output in a batch as it gives alone."""

from __future__ import annotations

from fixtures.checks import check_values
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING, Model


def law(subject: Architecture | Model) -> None:
    model, batch = subject.new().eval(), subject.batch()
    last_row = {name: values[-1:] for name, values in batch.items()}
    together, alone = subject.output(model, batch), subject.output(model, last_row)
    check_values(together[-1:], like=lambda: alone, tolerance=ROUNDING, name="output")
