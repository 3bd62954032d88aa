"""A classifier of three labels is saved, and loaded as the start of one with five.

Loading raises. The checks ask for five logits, and compare the body's output with that of the saved model.
"""

import torch
from transformers import BertConfig, BertForSequenceClassification

from fixtures.checks import check_equal, check_values
from fixtures.toys import toy

TOKENS = torch.tensor([[3, 4, 5]])


def broken():
    _load(num_labels=5)  # <- The mistake: the saved head has three rows.


def new_head():
    _load(num_labels=5, ignore_mismatched_sizes=True)


@toy
def _classifier():
    sizes = {"vocab_size": 16, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    return BertForSequenceClassification(BertConfig(**sizes, num_attention_heads=1, num_labels=3)).eval()


def _load(**options):
    _classifier().save_pretrained("model")
    model = BertForSequenceClassification.from_pretrained("model", **options)
    check_equal(model(TOKENS).logits.shape[1], like=lambda: 5, name="labels")
    check_values(model.bert(TOKENS)[0], like=lambda: _classifier().bert(TOKENS)[0], name="body")
