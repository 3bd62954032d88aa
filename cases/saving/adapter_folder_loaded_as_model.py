"""A model with LoRA is saved, and the folder is read as that of a whole model, starting with its config.

The folder has no config.json, so that raises. The check compares the logits with those of the model that was saved.
"""

from peft import PeftModel
from transformers import AutoConfig, AutoModelForCausalLM

from fixtures.language import check_logits, lora_neox, tiny_neox


def broken():
    lora_neox().save_pretrained("tuned")
    check_logits(_load("tuned"), like=lora_neox)  # <- The mistake: only the adapter is in there.


def base_then_adapter():
    tiny_neox().save_pretrained("base")
    lora_neox().save_pretrained("tuned")
    check_logits(PeftModel.from_pretrained(_load("base"), "tuned"), like=lora_neox)


def save_merged():
    lora_neox().merge_and_unload().save_pretrained("tuned")
    check_logits(_load("tuned"), like=lora_neox)


def _load(folder):
    return AutoModelForCausalLM.from_pretrained(folder, config=AutoConfig.from_pretrained(folder))
