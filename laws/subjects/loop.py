"""The subject of the loop laws: a function that trains the model it is given, on the rows it is given.

A team's own loop needs no more than this, in a file of its corpus's laws/subjects/:

    def train(run):
        optimizer = torch.optim.SGD(run.model.parameters(), lr=run.plan.rate)
        for _ in range(run.plan.epochs):
            for batch in DataLoader(run.rows, run.plan.batch_size):
                optimizer.zero_grad()
                run.model(**batch)["loss"].backward()
                optimizer.step()

    @subjects(requires=["torch"])
    def loop():
        return {"ours": Loop(train)}

Each further field of the plan that it follows, and names in `follows`, puts it under more laws.
"""

from __future__ import annotations

import os
import random
import zlib
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Collection

import numpy
import torch
import torch.distributed as dist
from torch import Tensor, nn

from fixtures.evidence import require, setup
from fixtures.toys import Weights, weights_of
from laws.subjects.loop_plan import Plan
from laws.subjects.loop_task import FIRST_HELD_OUT, Row, Tagger, numbered_rows


@dataclass
class Record:
    """What one rank did. Hooks on the model note the first group, and the loop reports the second, if it is asked."""

    weights: Weights = field(default_factory=dict)
    batches: list[list[int]] = field(default_factory=list)
    """The numbers of the rows in each batch that was trained on."""
    draws: list[tuple[float, float, float]] = field(default_factory=list)
    """What Python, numpy and torch gave to each batch of a noisy run."""
    modes: set[tuple[str, str]] = field(default_factory=set)
    """Each kind of rows that the model was given, with the mode that it was in."""
    dtypes: set[str] = field(default_factory=set)
    """Those in which the last linear layer computed."""

    logs: dict[int, dict[str, float]] = field(default_factory=dict)
    """By step: the mean "loss" since the last entry, and perhaps the "rate" and "gradient_norm" of that step."""
    mean_loss: float | None = None
    """Of all steps, if the loop reports one at the end."""
    evaluations: list[tuple[int, float]] = field(default_factory=list)
    """The step and the loss on the held-out rows."""
    predictions: Tensor | None = None
    """After a run with evaluations: the logits of each held-out row's first token, from all ranks."""
    labels: Tensor | None = None
    """The labels of those rows, if the loop hands them back beside the predictions."""


@dataclass(frozen=True)
class Run:
    """All that a loop is given. `model(**batch)` returns a mapping with "loss" and "logits"."""

    model: nn.Module
    rows: list[Row]
    held_out: list[Row]
    plan: Plan
    folder: str
    record: Record


@dataclass(frozen=True)
class Loop:
    train: Callable[[Run], None]
    plan: Plan = field(default_factory=Plan)
    """What the loop does unless a law asks otherwise."""
    follows: Collection[str] = ()
    """The fields of a plan that laws may change, beside the rows, the batch size and the epochs."""
    build: Callable[[], nn.Module] = Tagger
    predicts_next: bool = False
    """The model scores each token's logits against the label of the next."""
    weighs_tokens: bool = False
    """A step's loss is the mean over all its tokens, not over its batches. Then rows differ in how many they label."""
    divides_by_accumulation: bool = False
    """Even where an epoch ends before that many batches are in."""

    def planned(self, **changes: Any) -> Plan:
        """The law is skipped unless the loop can follow these changes."""
        refused = sorted(set(changes) - set(self.where_possible(**changes)))
        require(not refused, f"the loop has no option for {' or '.join(refused)}")
        return replace(self.plan, **changes)

    def where_possible(self, **changes: Any) -> dict[str, Any]:
        free = {"rows", "batch_size", "epochs", "held_out", *self.follows}
        return {name: value for name, value in changes.items() if name in free or value == getattr(self.plan, name)}

    @setup
    def model(self) -> nn.Module:
        torch.manual_seed(0)
        model: Any = self.build()
        model.initial_weights = weights_of(model)
        return model

    def rows(self, plan: Plan) -> list[Row]:
        return numbered_rows(range(plan.rows), uneven=self.weighs_tokens)

    def held_out(self, plan: Plan) -> list[Row]:
        return numbered_rows(range(FIRST_HELD_OUT, FIRST_HELD_OUT + plan.held_out))

    def run(self, plan: Plan, noisy: bool = False, stray_seed: int = 0) -> Record:
        """A noisy model draws random numbers as it trains. The generators start from the stray seed."""
        model, record = self.model(), Record()
        _watch_model(model, record, noisy)
        for seed in (random.seed, numpy.random.seed, torch.manual_seed):
            seed(1000 + 10 * stray_seed + _this_rank())
        same_for_resuming = (replace(plan, resume=False, schedule=None), noisy)
        folder = os.path.abspath(f"run-{zlib.crc32(repr(same_for_resuming).encode())}")
        environment = dict(os.environ)
        try:
            self.train(Run(model, self.rows(plan), self.held_out(plan), plan, folder, record))
        finally:
            # Libraries pass seeds and precision on in variables, which the next run would inherit.
            os.environ.clear()
            os.environ.update(environment)
        if plan.ranks > 1:
            dist.barrier()  # The next run may read what the other rank is still saving.
        record.weights = weights_of(model)
        return record


def _this_rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def _watch_model(model: nn.Module, record: Record, noisy: bool) -> None:
    embeddings = [layer for layer in model.modules() if isinstance(layer, nn.Embedding)]
    require(embeddings, "the model has no embedding, at which the rows that it is given could be noted")

    def note_batch(embedding: nn.Module, inputs: Any, output: Tensor) -> Tensor:
        numbers = inputs[0][:, 0].tolist()
        rows = "held-out" if numbers[0] >= FIRST_HELD_OUT else "training"
        mode = ("train" if embedding.training else "eval") + ("" if torch.is_grad_enabled() else ", no gradients")
        record.modes.add((rows, mode))
        if rows == "held-out":
            return output
        record.batches.append(numbers)
        if not noisy:
            return output
        # Each rank draws another amount, so that none can resume from the state of the other.
        draws = [(random.random(), numpy.random.rand(), torch.rand(1).item()) for _ in range(1 + _this_rank())]
        record.draws.append(draws[-1])
        return output * (0.25 + sum(draws[-1]) / 2)

    embeddings[0].register_forward_hook(note_batch)
    last = [layer for layer in model.modules() if isinstance(layer, nn.Linear)][-1]
    last.register_forward_hook(lambda layer, inputs, output: record.dtypes.add(str(output.dtype)))
