"""A loop ends where steps written from the formulas do, with its clipping, weight decay and schedule.

Each epoch ends in a short batch and, where the loop accumulates, in a short window.
"""

from __future__ import annotations

from laws.references.loop_checks import checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    for accumulation in (1, 3):
        plan = subject.planned(rows=30, epochs=3, **subject.where_possible(accumulation=accumulation))
        checked_steps(subject, plan, [subject.run(plan)])
