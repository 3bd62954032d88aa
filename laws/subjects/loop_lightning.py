"""The Trainer of Lightning, with its main options."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, Iterator

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader

from fixtures.lightning_trainer import pl
from fixtures.subjects import subjects
from laws.subjects.loop import Loop, Run
from laws.subjects.loop_plan import FULL_PLAN, Plan
from laws.subjects.loop_task import Row, RowStream, stacked


@dataclass(frozen=True)
class LightningLoop:
    manual: bool = False
    loading: str = "dataset"
    """Or "stream", or "stateful" for a loader that saves its place."""
    indirect: bool = False
    """Accumulate by a callback, leave out a short last batch by a limit, and set limits that change nothing."""
    by_epoch: bool = False
    """Save from the hook at an epoch's end wherever that comes to the same."""
    scales_loss: bool = False
    higher_is_better: bool = False

    def __call__(self, run: Run) -> None:
        plan, module = run.plan, PlannedModule(self, run)
        pl.seed_everything(plan.seed, verbose=False)
        trainer = self.trainer(run)
        held_out = DataLoader(run.held_out, plan.batch_size) if plan.evaluate_every else None
        checkpoint = f"{run.folder}/step={plan.save_at}.ckpt" if plan.resume else None
        trainer.fit(module, self.loader(run), held_out, ckpt_path=checkpoint)
        if plan.patience:
            trainer.validate(module, held_out, ckpt_path="best", verbose=False)
        elif plan.evaluate_every and plan.ranks == 1:
            run.record.predictions = torch.cat(trainer.predict(module, held_out))

    def loader(self, run: Run) -> Any:
        plan = run.plan
        if self.loading == "dataset":
            return DataLoader(
                run.rows, plan.batch_size, shuffle=plan.shuffle, drop_last=plan.drop_last and not self.indirect
            )
        if self.loading == "stream":
            return DataLoader(RowStream(_share_of_rank(run.rows, plan)), plan.batch_size, drop_last=plan.drop_last)
        return PlaceKeepingLoader(run.rows, plan)

    def trainer(self, run: Run) -> Any:
        plan = run.plan
        options: dict[str, Any] = {"enable_progress_bar": False, "enable_model_summary": False, "log_every_n_steps": 1}
        options.update(accelerator="cpu", devices=plan.ranks, strategy="ddp" if plan.ranks > 1 else "auto")
        options.update(max_epochs=plan.epochs, max_steps=plan.max_steps or -1, default_root_dir=run.folder)
        options.update(callbacks=self.callbacks(run), enable_checkpointing=bool(plan.save_at or plan.patience))
        if not self.manual:
            options.update(accumulate_grad_batches=1 if self.indirect else plan.accumulation, **_clipping_options(plan))
        if self.indirect:
            options.update(limit_val_batches=math.ceil(plan.held_out / plan.batch_size))
        if self.indirect and plan.patience:
            options.update(min_epochs=plan.patience + 1, min_steps=plan.patience + 1)
        if self.indirect and plan.drop_last:
            options.update(limit_train_batches=plan.batches_an_epoch)
        if plan.evaluate_every not in (0, plan.steps_an_epoch):
            options.update(val_check_interval=plan.evaluate_every * plan.accumulation, check_val_every_n_epoch=None)
        if plan.mixed_precision and self.scales_loss:
            scaler = torch.amp.GradScaler("cpu", init_scale=256.0)
            options.update(plugins=[pl.plugins.MixedPrecision("16-mixed", "cpu", scaler)])
        elif plan.mixed_precision:
            options.update(precision="bf16-mixed")
        return pl.Trainer(logger=RecordLogger(run, run.plan.accumulation if self.manual else 1), **options)

    def callbacks(self, run: Run) -> list[Any]:
        plan, callbacks = run.plan, []
        if plan.patience:
            watched = {"monitor": "score", "mode": "max" if self.higher_is_better else "min"}
            callbacks.append(pl.callbacks.EarlyStopping(min_delta=plan.least_gain, patience=plan.patience, **watched))
            callbacks.append(pl.callbacks.ModelCheckpoint(run.folder, save_top_k=2 if self.by_epoch else 1, **watched))
        if plan.save_at and not plan.resume:
            epochs, steps = divmod(plan.save_at, plan.steps_an_epoch)
            # A plateau is only known after the evaluation, which follows the last step of an epoch.
            by_epoch = (self.by_epoch or plan.plateau_factor) and not steps
            every = {"every_n_epochs": epochs} if by_epoch else {"every_n_train_steps": plan.save_at}
            callbacks.append(pl.callbacks.ModelCheckpoint(run.folder, "{step}", save_top_k=-1, **every))
        if self.indirect:
            callbacks.append(pl.callbacks.GradientAccumulationScheduler({0: plan.accumulation}))
        if plan.log_every == 1:
            callbacks.append(pl.callbacks.LearningRateMonitor("step"))
        return callbacks


class PlannedModule(pl.LightningModule):
    def __init__(self, loop: LightningLoop, run: Run) -> None:
        super().__init__()
        self.loop, self.run, self.plan, self.model = loop, run, run.plan, run.model
        self.automatic_optimization = not loop.manual

    def configure_optimizers(self) -> Any:
        plan, optimizer, schedulers = self.plan, self.plan.optimizer(self.model), torch.optim.lr_scheduler
        if plan.plateau_factor:
            mode = "max" if self.loop.higher_is_better else "min"
            plateau = schedulers.ReduceLROnPlateau(optimizer, mode, plan.plateau_factor, patience=0)
            config = {"scheduler": plateau, "monitor": "score"}
        else:
            if self.loop.loading == "dataset" and not self.loop.indirect:
                plan = replace(plan, max_steps=self.trainer.estimated_stepping_batches)
            interval, pace = ("epoch", plan.steps_an_epoch) if plan.schedule_by_epoch else ("step", 1)
            scheduler = schedulers.LambdaLR(optimizer, lambda count: plan.share_of_rate(count * pace))
            config = {"scheduler": scheduler, "interval": interval}
        return {"optimizer": optimizer, "lr_scheduler": {**config, "name": "rate"}}

    def training_step(self, batch: Row, index: int) -> Any:
        loss, each_step = self.model(**batch)["loss"], self.plan.log_every == 1
        if self.plan.log_every:
            size = len(batch["labels"])
            self.log("loss", loss, on_step=each_step, on_epoch=not each_step, batch_size=size, sync_dist=True)
        if not self.loop.manual:
            return {"loss": loss} if self.loop.by_epoch else loss
        self.step_manually(loss, index)
        return None

    def step_manually(self, loss: Any, index: int) -> None:
        plan, optimizer = self.plan, self.optimizers()
        size = min(plan.accumulation, plan.batches_an_epoch - index // plan.accumulation * plan.accumulation)
        is_last = index % plan.accumulation == size - 1
        with optimizer.toggle_model(sync_grad=is_last):
            self.manual_backward(loss / size)
        if is_last:
            self.clip_gradients(optimizer, **_clipping_options(plan))
            optimizer.step()
            optimizer.zero_grad()
            self.lr_schedulers().step()

    def validation_step(self, batch: Row, index: int) -> None:
        self.log("held_out_loss", self.model(**batch)["loss"], sync_dist=True)
        if self.plan.scores:
            score = self.plan.scores[self.global_step // self.plan.evaluate_every - 1]
            self.log("score", -score if self.loop.higher_is_better else score)

    def on_validation_end(self) -> None:
        if not self.trainer.sanity_checking:
            self.run.record.evaluations.append(
                (self.global_step, self.trainer.callback_metrics["held_out_loss"].item())
            )

    def predict_step(self, batch: Row, index: int) -> Any:
        return self.model(**batch)["logits"][:, 0]


class RecordLogger(pl.loggers.Logger):
    name, version = "record", 0

    def __init__(self, run: Run, counts_a_step: int) -> None:
        """Lightning counts from 0, and counts batches where the module steps manually."""
        super().__init__()
        self.logs, self.counts_a_step = run.record.logs, counts_a_step

    def log_hyperparams(self, *args: Any, **kwargs: Any) -> None:
        pass

    def log_metrics(self, metrics: dict[str, float], step: Any = None) -> None:
        for key, name in (("loss", "loss"), ("rate/pg1", "rate")):
            if key in metrics:
                self.logs.setdefault(step // self.counts_a_step + 1, {})[name] = metrics[key]


class PlaceKeepingLoader:
    """Its order depends only on the seed and the epoch, and its state is how many batches it has given."""

    def __init__(self, rows: list[Row], plan: Plan) -> None:
        self.rows, self.plan, self.given = rows, plan, 0

    def __len__(self) -> int:
        return self.plan.batches_an_epoch

    def __iter__(self) -> Iterator[Row]:
        (epoch, first), size, rows = divmod(self.given, len(self)), self.plan.batch_size, self.rows
        if self.plan.shuffle:
            generator = torch.Generator().manual_seed(100 * self.plan.seed + epoch)
            rows = [rows[index] for index in torch.randperm(len(rows), generator=generator)]
        rows = _share_of_rank(rows, self.plan)
        for index in range(first, len(self)):
            self.given += 1
            yield stacked(rows[index * size : (index + 1) * size])

    def state_dict(self) -> dict[str, int]:
        return {"given": self.given}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.given = state["given"]


def _share_of_rank(rows: list[Row], plan: Plan) -> list[Row]:
    """Lightning shares out neither a stream nor a loader of the user's own."""
    if plan.ranks == 1:
        return rows
    return (rows if plan.drop_last else rows + rows[: len(rows) % 2])[dist.get_rank() :: 2]


def _clipping_options(plan: Plan) -> dict[str, Any]:
    algorithm = "value" if plan.clip_value else "norm"
    return {"gradient_clip_val": plan.clip_value or plan.clip_norm, "gradient_clip_algorithm": algorithm}


@subjects(requires=["torch>=2.5", "lightning>=2.5"])
def loop() -> dict[str, Loop]:
    follows = {"ranks", "accumulation", "max_steps", "shuffle", "drop_last", "seed", "schedule", "clip_norm"}
    follows |= {"clip_value", "mixed_precision", "log_every", "evaluate_every", "save_at"}
    follows |= {"scores", "patience", "least_gain", "plateau_factor"}

    def subject(train: LightningLoop, plan: Plan, *lacks: str) -> Loop:
        return Loop(train, plan, follows - set(lacks), divides_by_accumulation=not train.manual)

    by_value = replace(FULL_PLAN, clip_norm=0.0, clip_value=0.04)
    each_epoch = Plan(shuffle=True, schedule=lambda taken, _: 3 / (3 + taken), schedule_by_epoch=True)
    return {
        "lightning": subject(LightningLoop(by_epoch=True), FULL_PLAN),
        "lightning_stateful": subject(LightningLoop(loading="stateful", scales_loss=True), FULL_PLAN),
        "lightning_stream": subject(
            LightningLoop(loading="stream", higher_is_better=True), replace(by_value, shuffle=False), "shuffle"
        ),
        "lightning_epoch_schedule": subject(LightningLoop(indirect=True), each_epoch, "ranks", "mixed_precision"),
        "lightning_manual": subject(LightningLoop(manual=True, loading="stateful"), FULL_PLAN, "plateau_factor"),
    }
