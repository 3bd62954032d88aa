"""After each evaluation whose score is not the best so far, the next steps use a lower rate. Resuming keeps that."""

from __future__ import annotations

from dataclasses import replace

from laws.references.loop_checks import check_resumed, checked_steps
from laws.subjects.loop import Loop

WAVERING_SCORES = (0.9, 1.0, 0.7, 0.8, 0.75, 0.5)
FALLS_BEFORE_EPOCH = (0, 0, 1, 1, 2, 3)


def law(subject: Loop) -> None:
    options = {"rows": 8, "epochs": 6, "accumulation": 1, **subject.where_possible(shuffle=False, save_at=8)}
    plan = subject.planned(evaluate_every=2, scores=WAVERING_SCORES, plateau_factor=0.6, schedule=None, **options)
    run = subject.run(plan)

    checked_steps(subject, replace(plan, schedule=lambda taken, _: 0.6 ** FALLS_BEFORE_EPOCH[taken // 2]), [run])
    if plan.save_at:
        check_resumed(subject, plan, subject.run(replace(plan, resume=True)), run, name="resumed")
