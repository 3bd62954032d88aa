"""Labels that a collator has padded are decoded, as compute_metrics does for ROUGE or BLEU.

The tokenizer raises at the padding. The check compares the texts with those that the labels came from.
"""

from transformers import DataCollatorForSeq2Seq

from fixtures.checks import check_equal
from fixtures.text import word_tokenizer


def broken():
    _decode(_labels())  # <- The mistake: the shorter row ends in -100.


def replace_with_pad():
    labels = _labels()
    labels[labels == -100] = word_tokenizer().pad_token_id
    _decode(labels)


def _labels():
    rows = [{"input_ids": [3], "labels": [3, 4]}, {"input_ids": [3], "labels": [5]}]
    return DataCollatorForSeq2Seq(word_tokenizer())(rows)["labels"].numpy()


def _decode(labels):
    tokenizer = word_tokenizer()
    tokenizer.add_special_tokens({"pad_token": "<pad>"})  # Older releases mark it as special only in from_pretrained.
    texts = tokenizer.batch_decode(labels, skip_special_tokens=True)
    check_equal(texts, like=lambda: ["a b", "c"], name="texts")
