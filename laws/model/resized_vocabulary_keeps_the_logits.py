"""After resize_token_embeddings, the new tokens have logits, the old ones keep theirs, and tied weights stay tied."""

from __future__ import annotations

from fixtures.checks import check_equal, check_values
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING, tied_weights

ADDED = 7


def law(subject: Architecture) -> None:
    model, batch = subject.new().eval(), subject.batch(lengths=[12, 7])
    before, ties = subject.output(model, batch), tied_weights(model)
    size = before.shape[-1]
    model.resize_token_embeddings(size + ADDED)
    after = subject.output(model, batch)
    check_equal(after.shape[-1], like=lambda: size + ADDED, name="size")
    check_values(after[..., :size], like=lambda: before, tolerance=ROUNDING, name="logits")
    if ties:
        check_equal(tied_weights(model), like=lambda: ties, name="ties")
