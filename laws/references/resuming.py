"""Runs that are saved and resumed, in stages, so that a known gap in a late stage hides no fault in an early one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Iterator

from laws.subjects.loop import Loop, Record


def resumed_runs(subject: Loop, **changes: Any) -> Iterator[tuple[str, Record, Record]]:
    """The name of each stage, the resumed run and the unbroken one."""
    in_order = subject.planned(**changes, **subject.where_possible(shuffle=False))
    reporting = subject.where_possible(log_every=1, evaluate_every=in_order.steps_an_epoch)
    stages = [("state", replace(in_order, **reporting), False)]
    if subject.where_possible(shuffle=True):
        stages.append(("order", subject.planned(**changes, shuffle=True), False))
    if "seed" in subject.follows:
        stages.append(("random_numbers", in_order, True))
    for name, plan, noisy in stages:
        unbroken = subject.run(plan, noisy)
        yield name, subject.run(replace(plan, resume=True), noisy), unbroken
