"""The two loops that every Lightning since 1.0 has, with no options."""

from __future__ import annotations

import functools
from typing import Any

import torch.distributed as dist

from fixtures.lightning_trainer import Trainee, fit, manual_backward
from fixtures.subjects import subjects
from fixtures.toys import RATE
from laws.subjects.loop import Loop, Run
from laws.subjects.loop_plan import Plan
from laws.subjects.loop_task import stacked


class AutomaticTrainee(Trainee):
    def training_step(self, data: Any, index: int) -> Any:
        return self.model(**data)["loss"]


class ManualTrainee(Trainee):
    manual = True

    def training_step(self, data: Any, index: int) -> None:
        optimizer: Any = self.optimizers()
        optimizer.zero_grad()
        manual_backward(self, self.model(**data)["loss"], optimizer)
        optimizer.step()


def train_with_any_lightning(trainee: type[Trainee], run: Run) -> None:
    plan, rows = run.plan, run.rows
    if plan.ranks > 1:
        rows = (rows + rows[: len(rows) % 2])[dist.get_rank() :: 2]
    batches = [stacked(rows[start : start + plan.batch_size]) for start in range(0, len(rows), plan.batch_size)]
    fit(trainee(run.model), *batches, max_epochs=plan.epochs)


@subjects(requires=["torch>=1.5", "lightning>=1.0"])
def loop() -> dict[str, Loop]:
    return {
        f"lightning_bare_{name}": Loop(functools.partial(train_with_any_lightning, trainee), Plan(rate=RATE), ["ranks"])
        for name, trainee in (("automatic", AutomaticTrainee), ("manual", ManualTrainee))
    }
