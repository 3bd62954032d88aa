"""torch.compile changes no gradient.

The backend aot_eager traces the forward and the backward pass as the default one does, and needs no C++ compiler.
"""

from __future__ import annotations

import torch

from fixtures.checks import check_gradients
from laws.subjects.architectures import Architecture
from laws.subjects.models import Model


def law(subject: Architecture | Model) -> None:
    eager, compiled, batch = subject.new(), subject.new(), subject.batch()
    for model in (eager, torch.compile(compiled, backend="aot_eager")):
        torch.manual_seed(2)
        subject.loss(model, batch).backward()
    check_gradients(compiled, like=lambda: eager)
