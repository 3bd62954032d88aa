"""Two ranks that are resumed from within their second epoch each go on as in the unbroken run."""

from __future__ import annotations

from fixtures.ranks import on_two_ranks
from laws.references.loop_checks import check_resumed
from laws.references.resuming import resumed_runs
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    options = {"ranks": 2, "rows": 16, "batch_size": 2, "epochs": 3, "accumulation": 1, "save_at": 5}
    plan = subject.planned(**options)
    ranks = on_two_ranks(lambda rank: list(resumed_runs(subject, **options)))
    for of_both_ranks in zip(*ranks):
        for stage, resumed, unbroken in of_both_ranks:
            check_resumed(subject, plan, resumed, unbroken, name=stage)
