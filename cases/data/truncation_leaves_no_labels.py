"""A prompt of four tokens and an answer of two are cut to four. Only the answer has labels.

None is left, and the loss is NaN. The check compares it with the loss of the answer after the end of the prompt.
"""

import torch

from fixtures.checks import check_values
from fixtures.trainer import tiny_lm

PROMPT, ANSWER, MAX_LENGTH = [3, 4, 5, 6], [7, 8], 4


def broken():
    _score(PROMPT)  # <- The mistake: the prompt alone fills MAX_LENGTH.


def shorten_the_prompt():
    _score(PROMPT[len(ANSWER) - MAX_LENGTH :])


def _score(prompt):
    tokens = torch.tensor([(prompt + ANSWER)[:MAX_LENGTH]])
    labels = torch.tensor([([-100] * len(prompt) + ANSWER)[:MAX_LENGTH]])
    check_values(tiny_lm("gpt_neox")(input_ids=tokens, labels=labels).loss, like=_reference, name="loss")


def _reference():
    logits = tiny_lm("gpt_neox")(input_ids=torch.tensor([[5, 6, 7, 8]])).logits[0]
    return -logits.log_softmax(1)[[1, 2], ANSWER].mean()
