"""In mixed precision, a pass under no_grad does not change the gradients of the pass that follows it."""

from __future__ import annotations

import torch

from fixtures.checks import check_gradients
from laws.subjects.architectures import Architecture
from laws.subjects.models import Model


def law(subject: Architecture | Model) -> None:
    plain, used, batch = subject.new(), subject.new(), subject.batch()
    for model in (plain, used):
        with torch.autocast("cpu"):
            if model is used:
                with torch.no_grad():
                    subject.output(model, batch)
            torch.manual_seed(2)
            loss = subject.loss(model, batch)
        if loss.requires_grad:
            loss.backward()
    check_gradients(used, like=lambda: plain)
