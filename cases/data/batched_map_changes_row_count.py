"""A batched map cuts two rows of tokens into three blocks.

The old column still has two rows, so writing the table raises. The check compares the blocks with those cut by hand.
"""

from datasets import Dataset

from fixtures.checks import check_equal


def broken():
    _cut()  # <- The mistake: the column "tokens" stays.


def remove_columns():
    _cut(remove_columns=["tokens"])


def _blocks(batch):
    return {"block": [row[start : start + 2] for row in batch["tokens"] for start in range(0, len(row), 2)]}


def _cut(**options):
    rows = Dataset.from_dict({"tokens": [[3, 4, 5, 6], [7, 8]]}).map(_blocks, batched=True, **options)
    check_equal([row["block"] for row in rows], like=lambda: [[3, 4], [5, 6], [7, 8]], name="blocks")
