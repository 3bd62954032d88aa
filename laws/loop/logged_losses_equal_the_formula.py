"""What a loop logs for a step or an epoch is what it trained with: the mean loss, the gradient's norm and the rate."""

from __future__ import annotations

from laws.references.loop_checks import check_logs, checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    accumulating = subject.where_possible(accumulation=2)
    an_epoch = subject.planned(**accumulating).steps_an_epoch
    for plan in (subject.planned(log_every=an_epoch, **accumulating), subject.planned(log_every=1)):
        run = subject.run(plan)
        check_logs(plan, run, checked_steps(subject, plan, [run]))
