"""The loop that accelerate's examples teach, with the options of its Accelerator."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Mapping

import torch
from accelerate import Accelerator, DataLoaderConfiguration
from accelerate.utils import GradientAccumulationPlugin, set_seed
from torch.utils.data import DataLoader

from fixtures.subjects import subjects
from laws.subjects.accelerate_state import fresh_accelerate_state
from laws.subjects.loop import Loop, Run
from laws.subjects.loop_plan import FULL_PLAN, Plan
from laws.subjects.loop_task import SizedRowStream


@dataclass(frozen=True)
class AccelerateLoop:
    loading: Mapping[str, Any] = field(default_factory=dict)
    """For DataLoaderConfiguration."""
    accumulating: Mapping[str, Any] = field(default_factory=dict)
    """For GradientAccumulationPlugin."""
    streams: bool = False
    scales_loss: bool = False
    explicit: bool = False
    """Step the scheduler by hand, gather objects and not tensors, and save without safetensors."""

    def __call__(self, run: Run) -> None:
        with fresh_accelerate_state():
            set_seed(run.plan.seed)
            self.train(run, self.accelerator(run.plan))

    def accelerator(self, plan: Plan) -> Any:
        options: dict[str, Any] = {"gradient_accumulation_steps": plan.accumulation}
        if self.accumulating:
            plugin = GradientAccumulationPlugin(num_steps=plan.accumulation, **self.accumulating)
            options = {"gradient_accumulation_plugin": plugin}
        options["step_scheduler_with_optimizer"] = not self.explicit
        if plan.mixed_precision:
            options["mixed_precision"] = "fp16" if self.scales_loss else "bf16"
        accelerator = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(**self.loading), **options)
        if plan.mixed_precision and self.scales_loss:
            # What it sets up for fp16 on a GPU, and leaves out on the CPU.
            accelerator.native_amp, accelerator.scaler = True, torch.amp.GradScaler("cpu", init_scale=256.0)
        return accelerator

    def loader(self, rows: Any, plan: Plan, **options: Any) -> DataLoader[Any]:
        size = plan.batch_size * (plan.ranks if self.loading.get("split_batches") else 1)
        return DataLoader(SizedRowStream(rows) if self.streams else rows, size, **options)

    def train(self, run: Run, accelerator: Any) -> None:
        plan, optimizer = run.plan, run.plan.optimizer(run.model)
        # Unless batches are split, a prepared scheduler advances once for each rank.
        pace = 1 if self.explicit or self.loading.get("split_batches") else plan.ranks
        model, optimizer, scheduler, loader, held_out = accelerator.prepare(
            run.model,
            optimizer,
            torch.optim.lr_scheduler.LambdaLR(optimizer, lambda count: plan.share_of_rate(count // pace)),
            self.loader(run.rows, plan, shuffle=plan.shuffle, drop_last=plan.drop_last),
            self.loader(run.held_out, plan),
        )
        progress, losses = Progress(), []
        accelerator.register_for_checkpointing(progress)
        if plan.resume:
            accelerator.load_state(run.folder)
        first_epoch, steps_done = divmod(progress.step, plan.steps_an_epoch)

        for epoch in range(first_epoch, plan.epochs):
            loader.set_epoch(epoch)
            skipped = steps_done * plan.accumulation if epoch == first_epoch else 0
            for batch in accelerator.skip_first_batches(loader, skipped) if skipped else loader:
                if skipped:
                    # Again, since starting a DataLoader has drawn from torch's generator. The Trainer does the like.
                    accelerator.load_state(run.folder)
                    skipped = 0
                with accelerator.accumulate(model):
                    loss = model(**batch)["loss"]
                    accelerator.backward(loss)
                    entry = _clip_by_accelerate(accelerator, model, plan) if accelerator.sync_gradients else {}
                    entry["rate"] = scheduler.get_last_lr()[0]
                    optimizer.step()
                    if accelerator.sync_gradients or not self.explicit:
                        scheduler.step()
                    optimizer.zero_grad()
                losses.append(loss.detach())
                if not accelerator.sync_gradients:
                    continue
                progress.step += 1
                if plan.log_every and progress.step % plan.log_every == 0:
                    entry["loss"] = accelerator.reduce(torch.stack(losses).mean(), "mean").item()
                    run.record.logs[progress.step], losses = entry, []
                if plan.evaluate_every and progress.step % plan.evaluate_every == 0:
                    run.record.evaluations.append((progress.step, self.loss_on(held_out, run, accelerator, model)))
                if progress.step == plan.save_at:
                    accelerator.save_state(run.folder, safe_serialization=not self.explicit)

    @torch.no_grad()
    def loss_on(self, held_out: Any, run: Run, accelerator: Any, model: Any) -> float:
        model.eval()
        pairs = []
        for batch in held_out:
            both = (model(**batch)["logits"], batch["labels"])
            if self.explicit:
                pairs += accelerator.gather_for_metrics(list(zip(*both)), use_gather_object=True)
            else:
                pairs += zip(*accelerator.gather_for_metrics(both))
        model.train()
        logits, labels = (torch.stack(tensors) for tensors in zip(*pairs))
        run.record.predictions, run.record.labels = logits[:, 0], labels
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten()).item()


class Progress:
    step = 0

    def state_dict(self) -> dict[str, int]:
        return {"step": self.step}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.step = state["step"]


def _clip_by_accelerate(accelerator: Any, model: Any, plan: Plan) -> dict[str, float]:
    if plan.clip_value:
        accelerator.clip_grad_value_(model.parameters(), plan.clip_value)
    if plan.clip_norm:
        return {"gradient_norm": accelerator.clip_grad_norm_(model.parameters(), plan.clip_norm).item()}
    return {}


@subjects(requires=["torch>=2.5", "accelerate>=1.2"])
def loop() -> dict[str, Loop]:
    follows = {"ranks", "accumulation", "drop_last", "seed", "clip_norm", "clip_value", "mixed_precision"}
    follows |= {"log_every", "evaluate_every", "save_at"}
    seedable, by_value = {"use_seedable_sampler": True}, replace(FULL_PLAN, clip_norm=0.0, clip_value=0.04)
    in_order, scheduled = replace(FULL_PLAN, shuffle=False), Plan(shuffle=True, schedule=FULL_PLAN.schedule)
    loops = {
        "accelerate": (AccelerateLoop(), FULL_PLAN),
        "accelerate_seedable": (AccelerateLoop(seedable, {"sync_each_batch": True}, scales_loss=True), FULL_PLAN),
        "accelerate_split": (AccelerateLoop({"split_batches": True, **seedable}, scales_loss=True), by_value),
        "accelerate_dispatch": (AccelerateLoop({"dispatch_batches": True, **seedable}, explicit=True), scheduled),
        "accelerate_stream": (AccelerateLoop({"split_batches": True}, streams=True), in_order),
        "accelerate_sharded_stream": (AccelerateLoop({"dispatch_batches": False}, streams=True), Plan()),
    }
    return {
        name: Loop(train, plan, follows if train.streams else {*follows, "shuffle"}, divides_by_accumulation=True)
        for name, (train, plan) in loops.items()
    }
