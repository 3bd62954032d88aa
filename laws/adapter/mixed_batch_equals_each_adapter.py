"""With adapter_names, each row of a batch gets what its own adapter gives, or the base model for "__base__"."""

from __future__ import annotations

import torch

from fixtures.evidence import require
from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    require(subject.method in ("LORA", "ROAD"), "the method has no mixed batches")
    model = subject.with_sibling("other")
    first = subject.output(model)
    second, base = subject.output(subject.sibling().trained(seed=1)), subject.output(subject.plain())

    mixed = subject.output(model, adapter_names=["other", "__base__", "default"])

    check_output(mixed, torch.stack([second[0], base[1], first[2]]), name="mixed")
    check_output(subject.output(model), first, name="afterwards")
