"""A conversation is formatted by a tokenizer that has no chat template.

It raises. The check compares the text with the two turns, each closed by the end token.
"""

from fixtures.checks import check_equal
from fixtures.text import word_tokenizer


def broken():
    _format(word_tokenizer())  # <- The mistake: like that of a base model, it has no template.


def set_template():
    tokenizer = word_tokenizer()
    tokenizer.chat_template = "{% for message in messages %}{{ message['content'] + eos_token }}{% endfor %}"
    _format(tokenizer)


def _format(tokenizer):
    messages = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
    check_equal(tokenizer.apply_chat_template(messages, tokenize=False), like=lambda: "a</s>b</s>", name="text")
