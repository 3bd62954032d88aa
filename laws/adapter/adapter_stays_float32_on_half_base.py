"""On a bfloat16 model the weights of an adapter are kept in float32, where small steps are not rounded away."""

from __future__ import annotations

import torch
from peft import get_peft_model

from fixtures.evidence import require
from laws.references.adapter_checks import check_none
from laws.subjects.adapter import Adapter, trainable


def law(subject: Adapter) -> None:
    require(subject.method in ("LORA", "ADALORA", "IA3", "LOHA", "LOKR", "OFT", "VERA"), "only the common methods")
    require(not subject.also_trains, "a layer that trains in full keeps its dtype")
    names = list(trainable(subject.trained()))

    for autocast, dtype in {True: torch.float32, False: torch.bfloat16}.items():
        model = get_peft_model(subject.plain().bfloat16(), subject.config(), autocast_adapter_dtype=autocast)
        weights = dict(model.named_parameters())
        check_none([name for name in names if weights[name].dtype != dtype], f"is not {dtype}", name="adapter")
        frozen = [name for name in weights if name not in names and name.endswith("base_layer.weight")]
        check_none([name for name in frozen if weights[name].dtype != torch.bfloat16], "was cast", name="base")
        check_none([] if subject.output(model).dtype == torch.bfloat16 else ["the output"], "was cast", name="output")
