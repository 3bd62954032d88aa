"""What a law asks of a training loop, in terms that belong to no library."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Callable, Sequence

import torch
from torch import nn


@dataclass(frozen=True)
class Plan:
    """Every loop follows the first three fields. A step is one update of the weights."""

    rows: int = 24
    batch_size: int = 4
    """On each rank."""
    epochs: int = 2

    ranks: int = 1
    accumulation: int = 1
    max_steps: int = 0
    """Unless 0, the run ends after this many steps, which are fewer than its epochs hold."""
    shuffle: bool = False
    drop_last: bool = False
    seed: int = 3
    """For the order of the rows, and for the generators of Python, numpy and torch."""

    rate: float = 0.3
    schedule: Callable[[int, int], float] | None = None
    """From the steps taken and the steps in all, the share of the rate that the next step uses."""
    schedule_by_epoch: bool = False
    """The rate changes only when an epoch starts."""
    adamw: tuple[float, float, float] | None = None
    """Two betas and epsilon. Without them, it is plain gradient descent."""
    decay: float = 0.0
    """Of the matrices, and not of biases or norms."""
    clip_norm: float = 0.0
    clip_value: float = 0.0
    smoothing: float = 0.0
    mixed_precision: bool = False

    log_every: int = 0
    """In steps: one, or those of an epoch."""
    evaluate_every: int = 0
    """In steps."""
    held_out: int = 10
    scores: Sequence[float] = ()
    """The metric of each evaluation in turn, where lower is better. They stand in for a loss that stops falling."""
    patience: int = 0
    """Stop after this many scores in a row that do not beat the best by `least_gain`, and load the best weights."""
    least_gain: float = 0.0
    plateau_factor: float = 0.0
    """Multiply the rate by this after each score that is not the best so far."""

    save_at: int = 0
    """Save a checkpoint after this step, in the run's folder."""
    resume: bool = False
    """Start from that checkpoint."""

    @property
    def batches_an_epoch(self) -> int:
        batches = self.rows / (self.batch_size * self.ranks)
        return math.floor(batches) if self.drop_last else math.ceil(batches)

    @property
    def steps_an_epoch(self) -> int:
        return math.ceil(self.batches_an_epoch / self.accumulation)

    @property
    def steps(self) -> int:
        return self.max_steps or self.epochs * self.steps_an_epoch

    def share_of_rate(self, steps_taken: int) -> float:
        if self.schedule_by_epoch:
            steps_taken -= steps_taken % self.steps_an_epoch
        return self.schedule(steps_taken, self.steps) if self.schedule else 1.0

    def optimizer(self, model: nn.Module) -> torch.optim.Optimizer:
        """For loops that leave the optimizer to their user."""
        groups = [
            {"params": [weight for weight in model.parameters() if weight.dim() > 1], "weight_decay": self.decay},
            {"params": [weight for weight in model.parameters() if weight.dim() == 1], "weight_decay": 0.0},
        ]
        if self.adamw:
            return torch.optim.AdamW(groups, lr=self.rate, betas=self.adamw[:2], eps=self.adamw[2])
        return torch.optim.SGD(groups, lr=self.rate)


def warm_then_linear(taken: int, steps: int) -> float:
    return taken / 2 if taken < 2 else (steps - taken) / (steps - 2)


FULL_PLAN = Plan(shuffle=True, rate=0.1, schedule=warm_then_linear, adamw=(0.8, 0.95, 0.02), decay=0.3, clip_norm=0.9)
"""No value is a default. Some steps are clipped and some not, and with this epsilon a gradient's size still counts."""
