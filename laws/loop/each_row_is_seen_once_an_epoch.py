"""An epoch has each row once, in batches of the size asked for, and in a new order if it is shuffled."""

from __future__ import annotations

from laws.references.loop_checks import check_epochs
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    for option in (False, True):
        plan = subject.planned(rows=22, epochs=3, **subject.where_possible(shuffle=option, drop_last=option))
        check_epochs(plan, [subject.run(plan)])
