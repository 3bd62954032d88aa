"""A run that is resumed from within an epoch goes on as the unbroken one: same batches, same weights."""

from __future__ import annotations

from dataclasses import replace

from laws.references.loop_checks import check_resumed
from laws.references.resuming import resumed_runs
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    options = {"rows": 28, "epochs": 3, **subject.where_possible(accumulation=2)}
    early = subject.planned(save_at=2, **options, **subject.where_possible(shuffle=False))
    unbroken = subject.run(early)
    check_resumed(subject, early, subject.run(replace(early, resume=True)), unbroken, name="first_epoch")

    save_at = subject.planned(**options).steps_an_epoch + 2
    plan = subject.planned(save_at=save_at, **options)
    for stage, resumed, unbroken in resumed_runs(subject, save_at=save_at, **options):
        check_resumed(subject, plan, resumed, unbroken, name=stage)
