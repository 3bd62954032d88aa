"""A token is added to the tokenizer, and a text that ends in it goes to the model.

The embedding raises. The check compares the logits of the old tokens, before the new one, with the original model's.
"""

import torch

from fixtures.checks import check_values
from fixtures.text import word_tokenizer
from fixtures.trainer import tiny_lm


def broken():
    _run(tiny_lm("gpt_neox"), _tokenizer())  # <- The mistake: the model still has 64 embeddings.


def resize():
    model, tokenizer = tiny_lm("gpt_neox"), _tokenizer()
    model.resize_token_embeddings(len(tokenizer))
    _run(model, tokenizer)


def _tokenizer():
    tokenizer = word_tokenizer()
    tokenizer.add_tokens([f"<{i}>" for i in range(16, 64)])  # Now it has the model's 64 tokens.
    tokenizer.add_tokens(["<new>"])
    return tokenizer


def _run(model, tokenizer):
    logits = model(**tokenizer("a b <new>", return_tensors="pt")).logits
    check_values(logits[:, :2, :64], like=lambda: tiny_lm("gpt_neox")(torch.tensor([[3, 4]])).logits, name="logits")
