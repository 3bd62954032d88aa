"""LoRA is to adapt the feed-forward part of a model, which is named as a whole.

peft raises. The check compares the gradients with those of LoRA's formula on that part's two layers.
"""

from peft import get_peft_model

from fixtures.language import check_lora_gradients, lora_config, loss_of, tiny_neox, with_lora, with_nonzero_adapters

LAYERS = ["dense_h_to_4h", "dense_4h_to_h"]


def broken():
    _train(lora_config(target_modules=["mlp"]))  # <- The mistake: this is a block of layers.


def name_its_layers():
    _train(lora_config(target_modules=LAYERS))


def _train(config):
    model = with_nonzero_adapters(get_peft_model(tiny_neox(), config))
    loss_of(model).backward()
    check_lora_gradients(model, plain=lambda: with_lora(tiny_neox(), target_modules=LAYERS))
