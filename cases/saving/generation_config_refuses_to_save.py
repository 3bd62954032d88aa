"""A model whose generation config sets a temperature, and does not sample, is saved.

Saving raises. The check compares the settings that are read back with those that were set.
"""

from transformers import AutoModelForCausalLM

from fixtures.checks import check_equal
from fixtures.trainer import tiny_lm


def broken():
    _save(do_sample=False)  # <- The mistake: a temperature means nothing without sampling.


def turn_sampling_on():
    _save(do_sample=True)


def _save(do_sample):
    model = tiny_lm("gpt_neox")
    model.generation_config.temperature = 0.9
    model.generation_config.do_sample = do_sample
    model.save_pretrained("model")
    loaded = AutoModelForCausalLM.from_pretrained("model").generation_config
    check_equal((loaded.do_sample, loaded.temperature), like=lambda: (do_sample, 0.9), name="settings")
