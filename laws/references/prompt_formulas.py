"""What prompt learning computes: the plain model, with learned vectors before the embeddings or in each attention."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from transformers import DynamicCache

from fixtures.evidence import require, setup
from laws.subjects.adapter import Adapter


@setup
def prompted_by_formula(subject: Adapter, model: Any) -> Any:
    plain, inputs, length = subject.plain(), subject.inputs(), subject.options["num_virtual_tokens"]
    if subject.base.head:
        head = model.base_model.get_submodule(subject.base.head)
        setattr(plain, subject.base.head, head.modules_to_save["default"] if hasattr(head, "modules_to_save") else head)
    rows = len(inputs["input_ids"])
    vectors = _vectors(subject, model.prompt_encoder["default"]).expand(rows, -1, -1)[:, :length]
    inputs["attention_mask"] = nn.functional.pad(inputs["attention_mask"], (length, 0), value=1)

    if subject.method in ("PREFIX_TUNING", "CARTRIDGE"):
        require(subject.base.task == "CAUSAL_LM", "no formula is written for it")
        config, cache = plain.config, DynamicCache()
        layers, width = config.num_hidden_layers, config.hidden_size // config.num_attention_heads
        by_layer = vectors.reshape(rows, length, layers, 2, -1, width).permute(2, 3, 0, 4, 1, 5)
        for layer, (keys, values) in enumerate(by_layer):
            cache.update(keys, values, layer)
        return plain(**inputs, past_key_values=cache)

    if subject.base.task == "CAUSAL_LM":
        inputs["labels"] = nn.functional.pad(inputs["labels"], (length, 0), value=-100)
    words = plain.get_input_embeddings()(inputs.pop("input_ids"))
    return plain(**inputs, inputs_embeds=torch.cat([vectors, words], dim=1))


def _vectors(subject: Adapter, encoder: Any) -> Tensor:
    require(subject.method != "CPT", "no formula is written for it")
    table = encoder.embedding.weight[None]
    if subject.method == "MULTITASK_PROMPT_TUNING":
        require(subject.base.task != "SEQ_2_SEQ_LM", "no formula is written for it")
        return table * (encoder.prefix_task_cols @ encoder.prefix_task_rows)[subject.inputs(True)["task_ids"]]
    if hasattr(encoder, "lstm_head"):
        table = encoder.lstm_head(table)[0]
    if subject.method == "P_TUNING":
        return _perceptron(table, encoder.mlp_head, torch.relu)
    return _perceptron(table, encoder.transform, torch.tanh) if subject.options.get("prefix_projection") else table


def _perceptron(x: Tensor, layers: nn.Sequential, activation: Any) -> Tensor:
    first, *others = (layer for layer in layers if isinstance(layer, nn.Linear))
    x = first(x)
    for layer in others:
        x = layer(activation(x))
    return x
