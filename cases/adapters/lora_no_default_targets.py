"""A model of a type that peft does not know gets LoRA, with no target_modules.

peft raises. The check compares the gradients with those of LoRA's formula.
"""

from peft import get_peft_model
from transformers import GPTNeoXConfig

from fixtures.language import check_lora_gradients, lora_config, loss_of, tiny_neox, with_nonzero_adapters


class _HomeMadeConfig(GPTNeoXConfig):
    model_type = "home_made"


def broken():
    _train(lora_config(target_modules=None))  # <- The mistake: there is no default to fall back on.


def name_targets():
    _train(lora_config(target_modules=["query_key_value"]))


def _train(config):
    base = tiny_neox()
    base.config.__class__ = _HomeMadeConfig
    model = with_nonzero_adapters(get_peft_model(base, config))
    loss_of(model).backward()
    check_lora_gradients(model)
