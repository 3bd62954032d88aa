"""A BERT classifier gets LoRA adapters, with the task type copied from a recipe for language models.

peft looks for a method of generation, and raises. The check compares the head's gradient with a plain classifier's,
as a new adapter adds nothing.
"""

import torch
from peft import get_peft_model

from fixtures.bert_classifier import LABELS, tiny_classifier
from fixtures.checks import check_values
from fixtures.language import TOKENS, lora_config


def broken():
    _train(lora_config(target_modules=["query"], task_type="CAUSAL_LM"))  # <- The mistake: this model classifies.


def seq_cls():
    _train(lora_config(target_modules=["query"], task_type="SEQ_CLS"))


def _train(config):
    model = get_peft_model(tiny_classifier(), config)
    model(input_ids=TOKENS, labels=LABELS).loss.backward()
    # peft may keep a frozen copy of the head beside the one that it trains.
    weights = [each for name, each in model.base_model.classifier.named_parameters() if name.endswith("weight")]
    gradient = sum((each.grad for each in weights if each.grad is not None), torch.zeros_like(weights[0]))
    check_values(gradient, like=_reference, name="head_gradient")


def _reference():
    model = tiny_classifier()
    return torch.autograd.grad(model(input_ids=TOKENS, labels=LABELS).loss, model.classifier.weight)[0]
