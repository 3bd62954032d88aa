"""Two rows of different lengths, each with a label for every token, go to a collator that pads.

It pads only the inputs, and raises. The check compares the labels with those padded by -100.
"""

from transformers import DataCollatorForSeq2Seq, DataCollatorWithPadding

from fixtures.checks import check_equal
from fixtures.text import word_tokenizer


def broken():
    _collate(DataCollatorWithPadding(word_tokenizer()))  # <- The mistake: this is for one label to a row.


def seq2seq_collator():
    _collate(DataCollatorForSeq2Seq(word_tokenizer()))


def _collate(collator):
    batch = collator([{"input_ids": [3, 4], "labels": [3, 4]}, {"input_ids": [5], "labels": [5]}])
    check_equal(batch["labels"].tolist(), like=lambda: [[3, 4], [5, -100]], name="labels")
