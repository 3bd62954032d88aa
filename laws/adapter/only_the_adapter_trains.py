"""Training moves every trainable weight, in just the layers that the config asks for, and no base weight."""

from __future__ import annotations

import torch

from laws.references.adapter_checks import check_none
from laws.subjects.adapter import Adapter, trainable


def law(subject: Adapter) -> None:
    model = subject.trained().train()
    names = list(trainable(model))
    before = {name: weight.detach().clone() for name, weight in model.named_parameters()}

    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    torch.manual_seed(0)
    passes = 8 if "module_dropout" in subject.options else 1  # One pass may drop a whole adapter.
    sum(subject.loss(model) for _ in range(passes)).backward()
    optimizer.step()

    moved = [name for name, weight in model.named_parameters() if not weight.allclose(before[name], 0, 1e-7)]
    check_none([name for name in moved if name not in names], "moved while frozen", name="frozen")
    check_none([name for name in names if name not in moved], "did not move", name="trainable")
    check_none(subject.left_out(model, moved), "should train", name="asked_for")
    check_none(subject.not_asked_for(moved), "should not train", name="not_asked_for")
