"""Two texts of three tokens have a tag for each token, and the model is a sequence classifier.

Its loss raises. The check compares the loss with the mean of the tags' negative log probabilities.
"""

import torch
from transformers import BertConfig, BertForSequenceClassification, BertForTokenClassification

from fixtures.checks import check_values
from fixtures.toys import toy

TOKENS = torch.tensor([[3, 4, 5], [6, 7, 8]])
TAGS = torch.tensor([[0, 1, 1], [1, 0, 1]])


def broken():
    _score(_bert(BertForSequenceClassification))  # <- The mistake: this head gives one prediction for each text.


def token_classifier():
    _score(_bert(BertForTokenClassification))


@toy
def _bert(kind):
    sizes = {"vocab_size": 16, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    return kind(BertConfig(**sizes, num_attention_heads=1, initializer_range=0.5)).eval()


def _score(model):
    output = model(TOKENS, labels=TAGS)
    check_values(output.loss, like=lambda: -output.logits.log_softmax(2).gather(2, TAGS[..., None]).mean(), name="loss")
