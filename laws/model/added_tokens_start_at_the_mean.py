"""Tokens added by resize_token_embeddings start at the mean of the old rows, in the embedding and in the head.

The new size is rounded up to pad_to_multiple_of, and the config is told of it.
"""

from __future__ import annotations

from fixtures.checks import check_equal, check_values
from fixtures.evidence import require
from laws.subjects.architectures import Architecture


def law(subject: Architecture) -> None:
    require(subject.task != "vision", "the model has no vocabulary")
    model = subject.new()
    size = model.config.vocab_size
    model.resize_token_embeddings(size + 3, pad_to_multiple_of=10)
    for layer in (model.get_input_embeddings(), model.get_output_embeddings()):
        old, added = layer.weight[:size], layer.weight[size:]
        # The rows are drawn around the mean, with a billionth of the old rows' covariance.
        check_values(added, like=old.mean(0).expand_as(added).clone, tolerance=0.01, name="rows")
    rounded_up = (size + 3 + 9) // 10 * 10
    check_equal([model.config.vocab_size, size + len(added)], like=lambda: [rounded_up] * 2, name="size")
