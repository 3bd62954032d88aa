"""A Llama classifier scores two padded texts. The tokenizer has a pad token, and the model's config has none.

The model raises. The check compares the scores with those of each text alone.
"""

import torch
from transformers import LlamaConfig, LlamaForSequenceClassification

from fixtures.checks import check_values
from fixtures.text import word_tokenizer
from fixtures.toys import toy

TEXTS = ["a b c", "d e"]


def broken():
    _score(_classifier())  # <- The mistake: only the tokenizer knows the pad token.


def set_in_config():
    model = _classifier()
    model.config.pad_token_id = word_tokenizer().pad_token_id
    _score(model)


@toy
def _classifier():
    sizes = {"vocab_size": 16, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    return LlamaForSequenceClassification(LlamaConfig(**sizes, num_attention_heads=2, pad_token_id=None))


def _logits(model, texts):
    return model(**word_tokenizer()(texts, padding=True, return_tensors="pt")).logits


def _score(model):
    alone = _classifier()
    check_values(_logits(model, TEXTS), like=lambda: torch.cat([_logits(alone, [t]) for t in TEXTS]), name="scores")
