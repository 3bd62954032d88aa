"""A loop in plain torch, as a team would offer its own."""

from __future__ import annotations

from torch import nn
from torch.utils.data import DataLoader

from fixtures.subjects import subjects
from laws.subjects.loop import Loop, Run
from laws.subjects.loop_task import tagger_without_gradient


def train_in_plain_torch(run: Run) -> None:
    plan, optimizer = run.plan, run.plan.optimizer(run.model)
    loader = DataLoader(run.rows, plan.batch_size, shuffle=plan.shuffle, drop_last=plan.drop_last)
    for _ in range(plan.epochs):
        batches = list(loader)
        for start in range(0, len(batches), plan.accumulation):
            window = batches[start : start + plan.accumulation]
            optimizer.zero_grad()
            for batch in window:
                (run.model(**batch)["loss"] / len(window)).backward()
            optimizer.step()


@subjects(requires=["torch>=1.5"])
def loop() -> dict[str, Loop]:
    follows = ("accumulation", "shuffle", "drop_last")
    return {
        "torch": Loop(train_in_plain_torch, follows=follows),
        "vacuous_no_gradient": Loop(train_in_plain_torch, follows=follows, build=tagger_without_gradient),
        "vacuous_no_embedding": Loop(train_in_plain_torch, follows=follows, build=lambda: nn.Linear(6, 6)),
    }
