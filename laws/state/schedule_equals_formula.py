"""At every step, each parameter group has the rate and momentum that the schedule's formula gives.

`get_last_lr` reports that same rate.
"""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.state_checks import check_rates
from laws.subjects.schedulers import Scheduler, setting_of


def law(subject: Scheduler) -> None:
    require(subject.formula, "no formula is written for this scheduler")
    optimizer = subject.new_optimizer()
    scheduler = subject.create(optimizer)
    used, reported = {}, {}
    for step in range(subject.steps):
        reported[step] = list(scheduler.get_last_lr())
        used.update(subject.advance(optimizer, scheduler, [step]))

    check_rates(setting_of(used), like=subject.formula, name="rate")
    check_rates(reported, like=subject.formula, name="reported_rate")
    if subject.momentum:
        check_rates(setting_of(used, "momentum"), like=lambda step: [subject.momentum(step)] * 2, name="momentum")
