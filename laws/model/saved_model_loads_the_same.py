"""After save_pretrained and from_pretrained, a model gives the same output, and has the same weights tied."""

from __future__ import annotations

from fixtures.checks import check_equal, check_values
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING, tied_weights


def law(subject: Architecture) -> None:
    model, batch = subject.new().eval(), subject.batch()
    before = subject.output(model, batch)
    model.save_pretrained("saved")
    loaded = type(model).from_pretrained("saved")
    check_values(subject.output(loaded, batch), like=lambda: before, tolerance=ROUNDING, name="output")
    if tied_weights(model):
        check_equal(tied_weights(loaded), like=lambda: tied_weights(model), name="ties")
