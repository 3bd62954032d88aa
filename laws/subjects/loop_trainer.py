"""The Trainer of transformers, with its main arguments."""

from __future__ import annotations

import inspect
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, Mapping

import tokenizers
import torch
import transformers
from torch import Tensor, nn
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, Trainer, TrainingArguments

from fixtures.subjects import subjects
from fixtures.trainer import QUIET_ON_CPU
from laws.subjects.accelerate_state import fresh_accelerate_state
from laws.subjects.loop import Loop, Run
from laws.subjects.loop_plan import FULL_PLAN, Plan
from laws.subjects.loop_task import TOKENS, UNLABELLED, Row, RowStream, Tagger, tagger_without_gradient

TRAINING_ARGUMENTS = frozenset(inspect.signature(TrainingArguments).parameters)
_HAS_SAMPLING_STRATEGY = "train_sampling_strategy" in TRAINING_ARGUMENTS


@dataclass(frozen=True)
class TrainerLoop:
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """For TrainingArguments, over those that the plan gives. A plan with a schedule needs them to name it."""
    by_epoch: bool = False
    """Log, evaluate, save and stop by epochs wherever that comes to the same, and warm up for a share of the run."""
    streams: bool = False
    pads: bool = False
    """Rows lose their unlabelled ends, and a collator pads them again."""
    masks_first_label: bool = False
    """Nothing predicts it in a causal model, but Trainers before 5 count it."""
    groups_by_length: bool = False
    loss_function: Any = None
    higher_is_better: bool = False

    def __call__(self, run: Run) -> None:
        with fresh_accelerate_state():
            plan, record, trainer = run.plan, run.record, self.trainer(run)
            trainer.train(resume_from_checkpoint=f"{run.folder}/checkpoint-{plan.save_at}" if plan.resume else None)
            for entry in trainer.state.log_history:
                if "loss" in entry:
                    record.logs[entry["step"]] = {"loss": entry["loss"], "rate": entry["learning_rate"]}
                    if plan.clip_norm:
                        record.logs[entry["step"]]["gradient_norm"] = entry["grad_norm"]
                record.mean_loss = entry.get("train_loss")
                if "eval_loss" in entry:
                    record.evaluations.append((entry["step"], entry["eval_loss"]))
            if plan.evaluate_every and not plan.scores:
                logits, labels, _ = trainer.predict(trainer.eval_dataset)
                record.predictions, record.labels = torch.as_tensor(logits)[:, 0], torch.as_tensor(labels)

    def trainer(self, run: Run) -> Trainer:
        plan, sign = run.plan, -1 if self.higher_is_better else 1
        options: dict[str, Any] = {"train_dataset": self.dataset(run.rows), "eval_dataset": self.dataset(run.held_out)}
        if self.pads:
            options["data_collator"] = transformers.DataCollatorForSeq2Seq(_padding_tokenizer())
        if self.loss_function:
            options["compute_loss_func"] = self.loss_function
        if plan.scores:
            options["compute_metrics"] = lambda _: {
                "score": sign * plan.scores[trainer.state.global_step // plan.evaluate_every - 1]
            }
        if plan.patience:
            options["callbacks"] = [transformers.EarlyStoppingCallback(plan.patience, plan.least_gain)]
        arguments = {**QUIET_ON_CPU, "output_dir": run.folder, **self.training(plan), **self.reporting(plan)}
        trainer = Trainer(run.model, TrainingArguments(**arguments), **options)
        trainer.remove_callback(transformers.PrinterCallback)
        if not (plan.shuffle or _HAS_SAMPLING_STRATEGY):
            trainer._get_train_sampler = lambda *_: torch.utils.data.SequentialSampler(run.rows)
        return trainer

    def dataset(self, rows: list[Row]) -> Any:
        if self.masks_first_label:
            rows = [{**row, "labels": row["labels"].index_fill(0, torch.tensor(0), UNLABELLED)} for row in rows]
        if self.pads:
            lengths = [int((row["labels"] != UNLABELLED).sum()) for row in rows]
            return [{key: row[key][:length].tolist() for key in row} for row, length in zip(rows, lengths)]
        return RowStream(rows) if self.streams else rows

    def training(self, plan: Plan) -> dict[str, Any]:
        size = plan.batch_size * (
            plan.ranks if self.arguments.get("accelerator_config", {}).get("split_batches") else 1
        )
        arguments = {
            "per_device_train_batch_size": size,
            "per_device_eval_batch_size": size,
            "num_train_epochs": plan.epochs,
            "max_steps": plan.steps if plan.max_steps or self.streams else -1,
            "gradient_accumulation_steps": plan.accumulation,
            "dataloader_drop_last": plan.drop_last,
            "seed": plan.seed,
            "learning_rate": plan.rate,
            "optim": "adamw_torch" if plan.adamw else "sgd",
            **dict(zip(("adam_beta1", "adam_beta2", "adam_epsilon"), plan.adamw or ())),
            "weight_decay": plan.decay,
            "max_grad_norm": plan.clip_norm,
            "label_smoothing_factor": plan.smoothing,
            "bf16": plan.mixed_precision,
            "warmup_steps": 2,
            "ddp_find_unused_parameters": self.pads,
            **self.arguments,
        }
        if self.by_epoch:
            ratio = "warmup_ratio" if "warmup_ratio" in TRAINING_ARGUMENTS else "warmup_steps"
            arguments.update({"warmup_steps": 0, ratio: 1.25 / plan.steps})  # It is rounded up.
        if plan.max_steps and self.by_epoch:
            arguments.update(max_steps=-1, num_train_epochs=(plan.max_steps - 0.25) / plan.steps_an_epoch)
        if plan.plateau_factor:
            plateau = {"factor": plan.plateau_factor, "patience": 0, "mode": "max" if self.higher_is_better else "min"}
            arguments.update(lr_scheduler_type="reduce_lr_on_plateau", lr_scheduler_kwargs=plateau)
        elif not plan.schedule:
            arguments.update(lr_scheduler_type="constant")
        if _HAS_SAMPLING_STRATEGY and not plan.shuffle:
            arguments.update(train_sampling_strategy="sequential")
        elif _HAS_SAMPLING_STRATEGY and self.groups_by_length:
            arguments.update(train_sampling_strategy="group_by_length")
        elif self.groups_by_length:
            arguments.update(group_by_length=True)
        return arguments

    def reporting(self, plan: Plan) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        save_every = plan.evaluate_every if plan.patience else plan.save_at
        for name, every in (("logging", plan.log_every), ("eval", plan.evaluate_every), ("save", save_every)):
            at_epoch_ends = every == plan.steps_an_epoch or (name == "save" and every % plan.steps_an_epoch == 0)
            if every and not (self.by_epoch and at_epoch_ends):
                arguments.update({f"{name}_strategy": "steps", f"{name}_steps": every})
            else:
                arguments[f"{name}_strategy"] = "epoch" if every else "no"
        if plan.scores:
            arguments.update(metric_for_best_model="score", greater_is_better=self.higher_is_better)
        if plan.patience:
            arguments.update(load_best_model_at_end=True, save_total_limit=1)
        return arguments


class ConfiguredTagger(Tagger):
    """The Trainer looks for a config before it smooths labels."""

    config = SimpleNamespace()


def summed_loss(outputs: Any, labels: Tensor, num_items_in_batch: Any = None) -> Tensor:
    total = nn.functional.cross_entropy(outputs["logits"].flatten(0, 1), labels.flatten(), reduction="sum")
    return total / (num_items_in_batch or (labels != UNLABELLED).sum())


def tied_llama() -> nn.Module:
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    options = {"initializer_range": 0.3, "tie_word_embeddings": True, "use_cache": False}
    return LlamaForCausalLM(LlamaConfig(vocab_size=TOKENS, **sizes, **options))


def _padding_tokenizer() -> Any:
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"pad": 0}, unk_token="pad"))
    return PreTrainedTokenizerFast(tokenizer_object=words, pad_token="pad", model_input_names=["input_ids"])


TRAINER_FOLLOWS = frozenset(
    {"ranks", "accumulation", "max_steps", "shuffle", "drop_last", "seed", "schedule", "clip_norm", "mixed_precision"}
    | {"log_every", "evaluate_every", "scores", "patience", "least_gain", "plateau_factor", "save_at"}
)


@subjects(requires=["torch>=2.5", "transformers>=4.47", "accelerate>=1.2"])
def loop() -> dict[str, Loop]:
    def subject(train: TrainerLoop, plan: Plan = FULL_PLAN, **traits: Any) -> Loop:
        return Loop(train, plan, TRAINER_FOLLOWS - ({"shuffle"} if train.streams else set()), **traits)

    averaged = {"average_tokens_across_devices": True}
    split = {"accelerator_config": {"split_batches": True}, "eval_accumulation_steps": 2}
    llama = {"build": tied_llama, "predicts_next": True, "weighs_tokens": True}
    gentle, smoothed = replace(FULL_PLAN, rate=0.03, clip_norm=1.4), Plan(shuffle=True, rate=0.1, smoothing=0.15)
    return {
        "trainer": subject(TrainerLoop()),
        "trainer_split": subject(
            TrainerLoop(split, by_epoch=True, higher_is_better=True), smoothed, build=ConfiguredTagger
        ),
        "trainer_stream": subject(TrainerLoop(streams=True), Plan()),
        "trainer_loss_function": subject(
            TrainerLoop(averaged, pads=True, loss_function=summed_loss), weighs_tokens=True
        ),
        "trainer_grouped": Loop(
            TrainerLoop(pads=True, groups_by_length=True, loss_function=summed_loss),
            FULL_PLAN,
            {"shuffle", "drop_last", "seed", "evaluate_every", "save_at"},
            weighs_tokens=True,
        ),
        "vacuous_trainer": subject(TrainerLoop(), Plan(), build=tagger_without_gradient),
        "trainer_smoothed": Loop(TrainerLoop(), smoothed),
        "trainer_llama_all_labels": Loop(TrainerLoop(), Plan(rate=0.1), **llama),
        "trainer_llama_smoothed": Loop(
            TrainerLoop(masks_first_label=True), replace(smoothed, shuffle=False), {"accumulation"}, **llama
        ),
        "trainer_llama": subject(TrainerLoop(averaged, by_epoch=True, masks_first_label=True), gentle, **llama),
    }
