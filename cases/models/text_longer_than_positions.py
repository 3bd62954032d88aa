"""A BERT with four positions is given a text of six tokens.

Adding the position embeddings raises. The check compares the output with that for the first four tokens.
"""

import torch
from transformers import BertConfig, BertModel

from fixtures.checks import check_values
from fixtures.text import word_tokenizer
from fixtures.toys import toy


def broken():
    _encode()  # <- The mistake: nothing truncates the text.


def truncate():
    _encode(truncation=True, max_length=4)


def truncate_without_length():
    _encode(truncation=True)


@toy
def _bert():
    sizes = {"vocab_size": 16, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    return BertModel(BertConfig(**sizes, num_attention_heads=1, max_position_embeddings=4)).eval()


def _encode(**options):
    inputs = word_tokenizer()("a b c d e f", return_tensors="pt", return_token_type_ids=True, **options)
    check_values(_bert()(**inputs)[0], like=lambda: _bert()(torch.tensor([[3, 4, 5, 6]]))[0], name="output")
