"""add_weighted_adapter gives a LoRA adapter whose update is the weighted sum of the updates that went into it."""

from __future__ import annotations

import copy

import torch

from fixtures.evidence import require
from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    plain_lora = {"r", "lora_alpha", "use_rslora", "rank_pattern", "alpha_pattern", "lora_dropout"}
    require(subject.method == "LORA" and set(subject.options) <= plain_lora, "it is not plain LoRA")
    model = subject.with_sibling("other")
    base = subject.plain().state_dict()

    def update(adapter: str) -> torch.Tensor:
        merged = copy.deepcopy(model).merge_and_unload(adapter_names=[adapter]).state_dict()
        return torch.cat([(merged[name] - base[name]).flatten() for name in base])

    expected = 0.7 * update("default") + 1.6 * update("other")
    for kind in ("cat", "svd"):
        model.add_weighted_adapter(["default", "other"], [0.7, 1.6], kind, combination_type=kind, svd_rank=8)
        check_output(update(kind), expected, name=kind)
