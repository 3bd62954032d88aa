"""An adapter is saved in a checkpoint's folder, and loaded from the folder above it.

peft raises. The check compares the logits with those of the model that was saved.
"""

import os

from peft import PeftModel

from fixtures.language import check_logits, lora_neox, tiny_neox


def broken():
    _load("run")  # <- The mistake: the adapter is one folder further down.


def name_the_folder():
    _load("run/checkpoint-1")


def _load(folder):
    lora_neox().save_pretrained("run/checkpoint-1")
    # No repository can have an absolute path for its name, so the Hub is never asked.
    check_logits(PeftModel.from_pretrained(tiny_neox(), os.path.abspath(folder)), like=lora_neox)
