"""In eval mode, a model with dropout gives the same output every time."""

from __future__ import annotations

from fixtures.checks import check_values
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING, Model


def law(subject: Architecture | Model) -> None:
    model, batch = subject.new(dropout=True).eval(), subject.batch()
    first, second = subject.output(model, batch), subject.output(model, batch)
    check_values(second, like=lambda: first, tolerance=ROUNDING, name="output")
