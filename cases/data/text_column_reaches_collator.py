"""Texts are tokenized with map, and the rows go to a collator that pads them.

They still hold the texts, so it raises. The check compares the batch with the tokens padded by hand.
"""

from datasets import Dataset
from transformers import DataCollatorWithPadding

from fixtures.checks import check_equal
from fixtures.text import word_tokenizer


def broken():
    _collate()  # <- The mistake: the column "text" stays.


def remove_columns():
    _collate(remove_columns=["text"])


def _collate(**options):
    tokenizer = word_tokenizer()
    rows = Dataset.from_dict({"text": ["a b", "c"]}).map(lambda row: tokenizer(row["text"]), **options)
    batch = DataCollatorWithPadding(tokenizer)(list(rows))
    check_equal(batch["input_ids"].tolist(), like=lambda: [[3, 4], [5, 0]], name="tokens")
