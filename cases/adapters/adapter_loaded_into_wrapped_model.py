"""A saved adapter is loaded into a model that get_peft_model has already wrapped.

No weight is loaded, and nothing raises. The check compares the logits with those of the model that was saved.
"""

from peft import PeftModel, get_peft_model

from fixtures.language import check_logits, lora_config, lora_neox, tiny_neox


def broken():
    _load(get_peft_model(tiny_neox(), lora_config()))  # <- The mistake: loading will wrap it again.


def load_into_base():
    _load(tiny_neox())


def _load(model):
    lora_neox().save_pretrained("adapter")
    check_logits(PeftModel.from_pretrained(model, "adapter"), like=lora_neox)
