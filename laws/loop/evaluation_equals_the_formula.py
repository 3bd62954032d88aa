"""A loop evaluates at the steps asked for, and reports the mean loss of all held-out rows and their logits.

The last batch is short, so a mean of the batches' means will not do.
"""

from __future__ import annotations

from laws.references.loop_checks import check_evaluations, checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    accumulating = subject.where_possible(accumulation=2)
    for every in (2, subject.planned(**accumulating).steps_an_epoch):
        plan = subject.planned(evaluate_every=every, held_out=10, drop_last=False, **accumulating)
        run = subject.run(plan)
        check_evaluations(subject, plan, run, checked_steps(subject, plan, [run]), name="evaluated_loss")
