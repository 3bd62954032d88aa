"""What a collated batch should hold, worked out on plain lists."""

from __future__ import annotations

from itertools import accumulate
from typing import Any, Sequence


def padded_rows(
    rows: Sequence[list[int]], value: int, left: bool = False, multiple: int | None = None, length: int | None = None
) -> list[list[int]]:
    length = length or max(map(len, rows))
    length += -length % (multiple or 1)
    return [[value] * (length - len(row)) + row if left else row + [value] * (length - len(row)) for row in rows]


def packed_rows(
    rows: Sequence[list[int]], labels: Sequence[list[int]], separator: int = -100, first_position: int = 0
) -> dict[str, Any]:
    """All rows as one. The first token of a row has no label, or the row before would learn to predict it."""
    ends, longest = [0, *accumulate(map(len, rows))], max(map(len, rows))
    return {
        "input_ids": [[token for row in rows for token in row]],
        "labels": [[label for row in labels for label in [separator, *row[1:]]]],
        "position_ids": [[first_position + position for row in rows for position in range(len(row))]],
        "seq_idx": [[number for number, row in enumerate(rows) for _ in row]],
        "cu_seq_lens_q": ends,
        "cu_seq_lens_k": ends,
        "max_length_q": longest,
        "max_length_k": longest,
    }
