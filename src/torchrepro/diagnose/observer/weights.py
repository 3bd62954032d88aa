"""Keep the table of weights: which train, which get gradients, and which move."""

from __future__ import annotations

import math
from typing import Any

import torch

from ...compare.recorder.models import Models, weights_of
from ...compare.recorder.summaries import plain, sample
from .facts import Facts, NotFinite, Weight
from .places import now
from .tensors import checksum, gradient_norm


class Weights:
    def __init__(self, facts: Facts, models: Models) -> None:
        self._facts, self._models = facts, models
        self._sizes: dict[str, int] = {}

    def look(self) -> tuple[dict[str, Any], bool]:
        """All weights by their names, and whether a parameter has moved since the last look."""
        held = {id(weight) for optimizer in self._models.optimizers for weight in weights_of(optimizer)}
        stepped = {name for optimizer in self._facts.optimizers for name in optimizer.names}
        table, weights, has_moved = {}, {}, False
        for name, (model, weight) in self._models.weights().items():
            value = plain(weight)
            if value is None:
                if model is None:  # FSDP has freed it, and an optimizer still has it.
                    table[name] = Weight(0, None, is_buffer=False, initial=0, latest=0, is_held=True)
                continue
            latest = checksum(sample(value))
            is_buffer = model is not None and not isinstance(weight, torch.nn.Parameter) and not weight.requires_grad
            known = self._facts.weights.get(name) or Weight(weight.numel(), model, is_buffer, latest, latest)
            # A sharded weight is sometimes whole, and sometimes this rank's part.
            if self._sizes.setdefault(name, value.numel()) == value.numel() and latest != known.latest:
                known.latest, has_moved = latest, has_moved or not is_buffer
                known.moved_at = len(self._facts.steps) if known.moved_at is None else known.moved_at
            self._facts.is_sharded |= hasattr(weight, "_local_tensor")
            known.is_held = id(weight) in held or name in stepped
            table[name], weights[name] = known, weight
        self._facts.weights = table
        return weights, has_moved

    def note_gradients(self, weights: dict[str, Any], *, is_scaled: bool) -> dict[int, float | None]:
        """Their norms, by the weights' ids. A GradScaler expects some to overflow."""
        norms = {id(weight): gradient_norm(weight) for weight in weights.values()}
        for name, weight in weights.items():
            known = self._facts.weights[name]
            known.was_trainable |= weight.requires_grad
            known.has_gradient |= norms[id(weight)] is not None
            known.has_nonzero_gradient |= bool(norms[id(weight)])
        wrong = [name for name, weight in weights.items() if not math.isfinite(norms[id(weight)] or 0)]
        if wrong and not (is_scaled or self._facts.not_finite):
            self._facts.not_finite = NotFinite(now(self._facts, *self._last_called_first(wrong)), "gradient")
        return norms

    def _last_called_first(self, names: list[str]) -> list[str]:
        """The order in which a backward pass reaches them."""
        order = {layer: number for number, layer in enumerate(self._facts.layers)}
        return sorted(names, key=lambda name: -order.get(name.rpartition(".")[0], -1))
