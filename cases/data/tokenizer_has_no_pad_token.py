"""A tokenizer that has no pad token, like that of GPT-2, pads two texts to one length.

It raises. The check compares the tokens and the attention mask with those written out by hand.
"""

from fixtures.checks import check_equal
from fixtures.text import word_tokenizer


def broken():
    _pad(_tokenizer())  # <- The mistake: it has nothing to pad with.


def pad_with_eos():
    tokenizer = _tokenizer()
    tokenizer.pad_token = tokenizer.eos_token
    _pad(tokenizer)


def _tokenizer():
    tokenizer = word_tokenizer()
    tokenizer.pad_token = None
    return tokenizer


def _pad(tokenizer):
    batch = tokenizer(["a b", "c"], padding=True)
    expected = {"input_ids": [[3, 4], [5, 2]], "attention_mask": [[1, 1], [1, 0]]}
    check_equal(dict(batch), like=lambda: expected, name="batch")
