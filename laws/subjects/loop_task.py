"""What every loop is given to train: a tiny model that labels tokens, and rows that carry their own number."""

from __future__ import annotations

from typing import Any, Dict, Sequence

import torch
from torch import Tensor, nn

Row = Dict[str, Tensor]

TOKENS = 64
UNLABELLED = -100
FIRST_HELD_OUT = 48
"""Rows to train on are numbered from 0, and rows to evaluate on from here."""


class Tagger(nn.Module):
    """Has a norm and biases, which weight decay must spare. Its loss is the mean over the labelled tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding, self.hidden = nn.Embedding(TOKENS, 6), nn.Linear(6, 8)
        self.norm, self.head = nn.LayerNorm(8), nn.Linear(8, TOKENS)

    def forward(self, input_ids: Tensor, labels: Tensor | None = None) -> dict[str, Tensor]:
        logits = self.head(self.norm(torch.tanh(self.hidden(self.embedding(input_ids)))))
        if labels is None:
            return {"logits": logits}
        return {"loss": nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten()), "logits": logits}


def tagger_without_gradient() -> nn.Module:
    model = Tagger()
    model.head.register_forward_hook(lambda layer, inputs, logits: torch.zeros_like(logits) * logits)
    return model


def numbered_rows(numbers: Sequence[int], uneven: bool = False) -> list[Row]:
    """Rows of six tokens, of which the first is the row's number. Uneven rows end in up to four unlabelled ones."""
    rows = []
    for number in numbers:
        generator = torch.Generator()
        generator.manual_seed(number)
        tokens, labels = torch.randint(1, 12, (2, 6), generator=generator).unbind()
        tokens[0] = number
        if uneven:
            labels[2 + number * 3 % 5 :] = UNLABELLED
        rows.append({"input_ids": tokens, "labels": labels})
    return rows


def stacked(rows: Sequence[Row]) -> Row:
    return {key: torch.stack([row[key] for row in rows]) for key in rows[0]}


class RowStream(torch.utils.data.IterableDataset):  # type: ignore[type-arg]  # Not generic in old torch.
    """The rows in order, with no index and no length."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows

    def __iter__(self) -> Any:
        return iter(self.rows)


class SizedRowStream(RowStream):
    def __len__(self) -> int:
        return len(self.rows)
