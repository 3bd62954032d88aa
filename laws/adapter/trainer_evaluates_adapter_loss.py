"""The Trainer finds the labels of a peft model, and reports the loss that the model gives for the same batch."""

from __future__ import annotations

import torch
from transformers import Trainer, TrainingArguments

from fixtures.checks import check_equal
from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    model, batch = subject.trained(), subject.inputs(with_tasks=True)
    if subject.base.task == "CAUSAL_LM" and subject.output(model).shape[1] == batch["labels"].shape[1]:
        # With no prompt before it, nothing predicts the first token.
        batch["labels"] = batch["labels"].index_fill(1, torch.tensor(0), -100)
    rows = [{name: column[index] for name, column in batch.items()} for index in range(len(batch["input_ids"]))]
    arguments = TrainingArguments("out", use_cpu=True, report_to=[], disable_tqdm=True, remove_unused_columns=False)

    metrics = Trainer(model, arguments).evaluate(rows)

    check_equal([name for name in metrics if "loss" in name], like=lambda: ["eval_loss"], name="reported_losses")
    check_output(torch.tensor(metrics["eval_loss"]), model(**batch).loss, name="loss")
