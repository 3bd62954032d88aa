"""A loop on Lightning's Fabric, which leaves the steps to its user."""

from __future__ import annotations

import importlib

import torch
from torch.utils.data import DataLoader

from fixtures.lightning_trainer import pl
from fixtures.subjects import subjects
from laws.subjects.loop import Loop, Run
from laws.subjects.loop_plan import FULL_PLAN


def train_with_fabric(run: Run) -> None:
    plan = run.plan
    package = importlib.import_module("lightning.fabric" if "." in pl.__name__ else "lightning_fabric")
    precision = "bf16-mixed" if plan.mixed_precision else "32-true"
    strategy = "ddp" if plan.ranks > 1 else "auto"
    fabric = package.Fabric(accelerator="cpu", strategy=strategy, devices=plan.ranks, precision=precision)
    fabric.launch()
    fabric.seed_everything(plan.seed, verbose=False)
    optimizer = plan.optimizer(run.model)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, plan.share_of_rate)
    model, optimizer = fabric.setup(run.model, optimizer)
    loader = DataLoader(run.rows, plan.batch_size, shuffle=plan.shuffle, drop_last=plan.drop_last)
    loader = fabric.setup_dataloaders(loader)
    for _ in range(plan.epochs):
        batches = list(loader)
        for start in range(0, len(batches), plan.accumulation):
            window = batches[start : start + plan.accumulation]
            for batch in window:
                with fabric.no_backward_sync(model, enabled=batch is not window[-1]):
                    fabric.backward(model(**batch)["loss"] / len(window))
            if plan.clip_norm:
                fabric.clip_gradients(model, optimizer, max_norm=plan.clip_norm)
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()


@subjects(requires=["torch>=2.5", "lightning>=2.5"])
def loop() -> dict[str, Loop]:
    follows = {"ranks", "accumulation", "shuffle", "drop_last", "seed", "clip_norm", "mixed_precision"}
    return {"fabric": Loop(train_with_fabric, FULL_PLAN, follows)}
