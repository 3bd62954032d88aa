"""A run that is resumed from the end of an epoch goes on as the unbroken one: same batches, same weights."""

from __future__ import annotations

from laws.references.loop_checks import check_resumed
from laws.references.resuming import resumed_runs
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    options = {"rows": 20, "epochs": 4, **subject.where_possible(accumulation=2)}
    save_at = 2 * subject.planned(**options).steps_an_epoch
    plan = subject.planned(save_at=save_at, **options)
    for stage, resumed, unbroken in resumed_runs(subject, save_at=save_at, **options):
        check_resumed(subject, plan, resumed, unbroken, name=stage)
