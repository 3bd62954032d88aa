"""In eval mode an adapter draws no random numbers, and a pass in train mode without a step changes nothing."""

from __future__ import annotations

import torch

from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    model = subject.trained()
    first = subject.output(model)

    for seed in range(4):
        torch.manual_seed(seed)
        check_output(subject.output(model), first, name="repeated")

    subject.run(model.train())
    check_output(subject.output(model.eval()), first, name="after_train_mode")
