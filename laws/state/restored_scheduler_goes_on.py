"""A new optimizer and scheduler that load the state of another pair go on with the rates that it would have had.

A state that has been loaded once can be loaded again, as when a run goes back twice to its best checkpoint.
"""

from __future__ import annotations

from laws.references.state_checks import check_rates, check_same, through_a_file
from laws.subjects.schedulers import Scheduler, setting_of


def law(subject: Scheduler) -> None:
    unbroken = setting_of(subject.unbroken())
    for stop in range(1, subject.steps - 1, 5 if subject.metrics else 7):
        optimizer = subject.new_optimizer()
        scheduler = subject.create(optimizer)
        subject.advance(optimizer, scheduler, range(stop))
        optimizer_state, state = through_a_file((optimizer.state_dict(), scheduler.state_dict()))
        keys = set(state)

        optimizer = subject.new_optimizer()
        scheduler = subject.create(optimizer)  # Before the optimizer loads, as torch's documentation asks.
        optimizer.load_state_dict(optimizer_state)
        scheduler.load_state_dict(state)
        check_rates({**unbroken, stop: list(scheduler.get_last_lr())}, like=unbroken.get, name="reported_rate")
        used = subject.advance(optimizer, scheduler, range(stop, subject.steps))
        check_rates({**unbroken, **setting_of(used)}, like=unbroken.get, name="restored")
    check_same(sorted(keys - set(state)), [], "keys that loading took out of the saved state", name="state_kept")
