"""Note each scheduler of the learning rate, and how often it is stepped."""

from __future__ import annotations

import weakref
from typing import Any

from .facts import Facts, Scheduler
from .places import now

_BY_BATCH = ("OneCycleLR", "CyclicLR")


class Schedulers:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: weakref.WeakKeyDictionary[Any, Scheduler] = weakref.WeakKeyDictionary()

    def note_new(self, scheduler: Any, optimizer: int) -> None:
        if scheduler in self._known:
            return
        for other in (each for each in self._facts.schedulers if each.optimizer == optimizer and not self._facts.steps):
            other.steps = 0  # One that chains others steps them as it is built.
        kind, rules = type(scheduler).__name__, getattr(scheduler, "lr_lambdas", ())
        is_of_transformers = any(
            getattr(getattr(rule, "func", rule), "__module__", "") == "transformers.optimization" for rule in rules
        )
        counts_steps = kind in _BY_BATCH or is_of_transformers
        half_period = scheduler.T_max if kind == "CosineAnnealingLR" else None
        self._known[scheduler] = Scheduler(
            now(self._facts), kind, optimizer, counts_steps, half_period and int(half_period)
        )
        self._facts.schedulers.append(self._known[scheduler])

    def note_step(self, scheduler: Any) -> None:
        if scheduler in self._known:
            self._known[scheduler].steps += 1
