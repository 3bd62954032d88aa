"""A scheduler that is built on a restored optimizer, with `last_epoch`, goes on as the first would have.

`last_epoch` is the index of the last step taken: -1 before any, as by default.
"""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.state_checks import check_rates, through_a_file
from laws.subjects.schedulers import Scheduler, setting_of


def law(subject: Scheduler) -> None:
    require(subject.takes_last_epoch, "this scheduler takes no last_epoch")
    unbroken = setting_of(subject.unbroken())
    for stop in (1, 4, 8, 11):
        first = subject.new_optimizer()
        subject.advance(first, subject.create(first), range(stop))

        second = subject.new_optimizer()
        second.load_state_dict(through_a_file(first.state_dict()))
        used = subject.advance(second, subject.create(second, last_epoch=stop - 1), range(stop, subject.steps))
        check_rates({**unbroken, **setting_of(used)}, like=unbroken.get, name="resumed")
