"""Plain torch modules as subjects, and the type with which a team adds its own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Dict

import torch
from torch import Tensor, nn

from fixtures.evidence import require, setup
from fixtures.subjects import subjects

Batch = Dict[str, Tensor]

ROUNDING = 1e-4
"""How far two outputs may differ, as a share of their norm. A small model's rounding stays near 1e-6."""


@dataclass(frozen=True)
class Model:
    """A small module, and a few rows of input for it. Both are made under a fixed seed."""

    build: Callable[[], nn.Module]
    inputs: Callable[[], Tensor]
    forward: Callable[[nn.Module, Tensor], Tensor] = lambda model, inputs: model(inputs)
    """How to get one tensor from the module, with the rows first."""

    @setup
    def new(self, dropout: bool = True) -> nn.Module:
        """In training mode. `dropout` is a wish that only an `Architecture` can meet."""
        torch.manual_seed(0)
        return self.build().train()

    @setup
    def batch(self) -> Batch:
        torch.manual_seed(1)
        return {"inputs": self.inputs()}

    def output(self, model: nn.Module, batch: Batch) -> Tensor:
        return self.forward(model, batch["inputs"])

    def loss(self, model: nn.Module, batch: Batch) -> Tensor:
        """The squared distance from a fixed target."""
        require_trainable(model)
        output = self.output(model, batch).float()
        return (output - torch.arange(output.numel()).view(output.shape).sin()).pow(2).mean()


def require_trainable(model: nn.Module) -> None:
    require(any(weight.requires_grad for weight in model.parameters()), "the model has no trainable weight")


def tied_weights(model: nn.Module) -> list[list[str]]:
    """The names of each weight that has more than one."""
    names: dict[int, list[str]] = {}
    for name, weight in model.named_parameters(remove_duplicate=False):
        names.setdefault(id(weight), []).append(name)
    return sorted(sorted(each) for each in names.values() if len(each) > 1)


def emptied(model: nn.Module) -> nn.Module:
    """With every weight zero and frozen, which leaves a law nothing to check."""
    for weight in model.requires_grad_(False).parameters():
        weight.zero_()
    return model


class Recurrent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(20, 8)
        self.cell = nn.GRUCell(8, 8)

    def forward(self, tokens: Tensor) -> Tensor:
        state = None
        for step in self.embedding(tokens).unbind(1):
            state = self.cell(step, state)
        return state


@subjects(requires=["torch>=2.0"])
def model() -> dict[str, Model]:
    return {
        "perceptron": Model(
            lambda: nn.Sequential(nn.Linear(8, 16), nn.GELU(), nn.Dropout(0.2), nn.Linear(16, 4)),
            lambda: torch.randn(6, 8),
        ),
        "convolutional": Model(
            lambda: nn.Sequential(nn.Conv2d(3, 8, 3, bias=False), nn.BatchNorm2d(8), nn.SiLU(), nn.Conv2d(8, 2, 3)),
            lambda: torch.randn(6, 3, 8, 8),
        ),
        "encoder": Model(
            lambda: nn.TransformerEncoderLayer(16, 2, 32, activation="gelu", batch_first=True),
            lambda: torch.randn(6, 5, 16),
        ),
        "recurrent": Model(Recurrent, lambda: torch.randint(20, (6, 3))),
        "vacuous_zero": Model(lambda: emptied(nn.Linear(8, 4)), lambda: torch.randn(6, 8)),
    }
