"""A limit on the steps ends the run after just that many, within an epoch or at its end, and sets the schedule."""

from __future__ import annotations

from laws.references.loop_checks import checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    options = {"rows": 20, "epochs": 4, **subject.where_possible(accumulation=2)}
    two_epochs = 2 * subject.planned(**options).steps_an_epoch
    for max_steps in (two_epochs, two_epochs + 1):
        plan = subject.planned(max_steps=max_steps, **options)
        checked_steps(subject, plan, [subject.run(plan)])
