"""Training written out from the formulas, in float64, with no optimizer, scheduler or loss function."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import torch
from torch import Tensor, nn

from fixtures.evidence import require, setup
from fixtures.toys import Weights, weights_of
from laws.subjects.loop import Loop, Record
from laws.subjects.loop_plan import Plan
from laws.subjects.loop_task import UNLABELLED, Row, stacked


@dataclass(frozen=True)
class HandStep:
    loss: float
    gradient_norm: float
    rate: float
    weights: Weights
    """After the step."""


@setup
def steps_by_hand(subject: Loop, plan: Plan, ranks: Sequence[Record]) -> list[HandStep]:
    """Train in one process on the batches that the ranks saw, so that any order of the rows will do."""
    model, rows = subject.model().double(), subject.rows(plan)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    moments = [(torch.zeros_like(weight), torch.zeros_like(weight)) for weight in weights]
    batches = [[rows[number] for part in parts for number in part] for parts in zip(*(rank.batches for rank in ranks))]
    steps: list[HandStep] = []
    for size in window_sizes(plan):
        window, batches = batches[:size], batches[size:]
        if subject.weighs_tokens:
            window = [[row for batch in window for row in batch]]
        divisor = plan.accumulation if subject.divides_by_accumulation else len(window)
        loss: Any = sum(loss_by_hand(subject, model, batch, plan.smoothing) for batch in window) / divisor
        gradients = torch.autograd.grad(loss, weights)
        norm = sum(float(gradient.pow(2).sum()) for gradient in gradients) ** 0.5
        require(norm > 0, "the gradient is zero, so doing nothing would pass")
        rate = plan.rate * plan.share_of_rate(len(steps))
        for weight, gradient, (mean, square) in zip(weights, gradients, moments):
            move = _clipped(gradient, norm, plan)
            if plan.adamw:
                move = _adam_move(move, mean, square, len(steps) + 1, *plan.adamw)
            weight.data -= rate * (move + (plan.decay * weight.data if weight.dim() > 1 else 0))
        steps.append(HandStep(loss.item(), norm, rate, weights_of(model)))
    return steps


def window_sizes(plan: Plan) -> list[int]:
    """How many batches go into each step."""
    starts = range(0, plan.batches_an_epoch, plan.accumulation)
    return ([min(plan.accumulation, plan.batches_an_epoch - start) for start in starts] * plan.epochs)[: plan.steps]


def loss_by_hand(subject: Loop, model: nn.Module, rows: Sequence[Row], smoothing: float = 0.0) -> Tensor:
    """Cross entropy, as the mean over the labelled tokens."""
    batch = stacked(rows)
    logits, labels = model(input_ids=batch["input_ids"])["logits"].double(), batch["labels"]
    if subject.predicts_next:
        logits, labels = logits[:, :-1], labels[:, 1:]
    surprises = (logits.logsumexp(-1, keepdim=True) - logits)[labels != UNLABELLED]
    of_labels = surprises.gather(1, labels[labels != UNLABELLED][:, None])
    return (1 - smoothing) * of_labels.mean() + smoothing * surprises.mean()


@setup
def model_with(subject: Loop, weights: Weights) -> nn.Module:
    model = subject.model().double()
    for name, weight in model.named_parameters():
        weight.data.copy_(weights[name])
    return model


def _clipped(gradient: Tensor, norm: float, plan: Plan) -> Tensor:
    if plan.clip_value:
        return gradient.clamp(-plan.clip_value, plan.clip_value)
    return gradient * min(1, plan.clip_norm / norm) if plan.clip_norm else gradient


def _adam_move(
    gradient: Tensor, mean: Tensor, square: Tensor, step: int, first: float, second: float, epsilon: float
) -> Tensor:
    mean.copy_(first * mean + (1 - first) * gradient)
    square.copy_(second * square + (1 - second) * gradient**2)
    return mean / (1 - first**step) / ((square / (1 - second**step)).sqrt() + epsilon)
