"""Every schedule that transformers' `get_scheduler` offers, with its defaults and with its options."""

from __future__ import annotations

import inspect
import math
from functools import partial
from typing import Any, Callable

from transformers import optimization

from fixtures.evidence import setup
from fixtures.subjects import subjects
from laws.references.schedules import between, greedily, half_cosine, on_plateaus
from laws.subjects.schedulers import START_RATES, Scheduler, by_factor, watching

TOTAL_STEPS = 19
"""Fewer than the laws take, so that they also see what follows the end."""


@subjects(requires=["torch>=2.0", "transformers>=4.45"])
def transformers_scheduler() -> dict[str, Scheduler]:
    offered = [kind.value for kind in optimization.TYPE_TO_SCHEDULER_FUNCTION]
    found = {
        "vacuous_no_steps": Scheduler(optimization.get_constant_schedule, by_factor(float), steps=0),
        "adafactor_proxy": Scheduler(
            partial(optimization.get_adafactor_schedule, initial_lr=0.02),
            lambda t: [1e-6 * t or 0.02] * 2,
            optimizer=partial(optimization.Adafactor, scale_parameter=False, warmup_init=True),
        ),
    }
    for kind in offered:
        if kind in ("reduce_lr_on_plateau", "greedy"):
            found.update(_watching_a_metric(kind))
            continue
        for warmup, suffix in ((5, ""), (1, "_short_warmup"), (0, "_no_warmup")):
            settings = _settings(warmup).get(kind)
            if settings is None:
                found[kind + suffix] = Scheduler(setup(partial(_by_name, kind, warmup, {})))
            for name, (options, factor) in (settings or {}).items():
                if set(options) <= set(inspect.signature(_function_of(kind)).parameters) and (warmup == 5 or not name):
                    create = partial(_by_name, kind, warmup, options)
                    found[kind + name + suffix] = Scheduler(create, by_factor(factor), takes_last_epoch=True)
    return found


def _function_of(kind: str) -> Callable[..., Any]:
    return optimization.TYPE_TO_SCHEDULER_FUNCTION[optimization.SchedulerType(kind)]


def _by_name(kind: str, warmup: int, options: dict[str, Any], optimizer: Any, **last_epoch: int) -> Any:
    if not last_epoch:
        return optimization.get_scheduler(kind, optimizer, warmup, TOTAL_STEPS, options or None)
    # get_scheduler does not pass last_epoch on to every schedule.
    function, lengths = _function_of(kind), {"num_warmup_steps": warmup, "num_training_steps": TOTAL_STEPS}
    lengths = {key: value for key, value in lengths.items() if key in inspect.signature(function).parameters}
    return function(optimizer, **lengths, **options, **last_epoch)


def _settings(warmup: int) -> dict[str, dict[str, tuple[dict[str, Any], Callable[[int], float]]]]:
    """By schedule and name: the options, and the factor on the rate that they should give at each step."""

    def warm(then: Callable[[float], float]) -> Callable[[int], float]:
        return lambda t: t / warmup if t < warmup else then((t - warmup) / (TOTAL_STEPS - warmup))

    def cosine(floor: float = 0, cycles: float = 0.5) -> Callable[[int], float]:
        return warm(lambda progress: between(1, floor, half_cosine(2 * cycles * progress)))

    def restarts(cycles: int) -> Callable[[int], float]:
        return warm(lambda progress: 1 - half_cosine(cycles * progress % 1) if progress < 1 else 0)

    def polynomial(end: float, power: float) -> Callable[[int], float]:
        return warm(lambda progress: between(end / START_RATES[0], 1, max(1 - progress, 0) ** power))

    def inverse_sqrt(timescale: int) -> Callable[[int], float]:
        return lambda t: t / warmup if t < warmup else math.sqrt(timescale / (timescale + t - warmup))

    def one_ahead(floor: float, cycles: float = 0.5, start: float | None = None) -> Callable[[int], float]:
        after = cosine(floor, cycles)
        return lambda t: between(start, 1, t / (warmup - 1)) if start and t < warmup else after(t + 1)

    def stable(rise: Any, fall: Any, floor: float = 0, until: int = TOTAL_STEPS - 6) -> Callable[[int], float]:
        def height(t: int) -> float:
            return rise(t / warmup) if t < warmup else 1 if t < until else fall((t - until) / 6) if t < until + 6 else 0

        return lambda t: between(floor, 1, height(t))

    decay = {"num_decay_steps": 6}
    floored = {**decay, "min_lr_ratio": 0.15}
    return {
        "constant": {"": ({}, lambda t: 1)},
        "constant_with_warmup": {"": ({}, warm(lambda progress: 1))},
        "linear": {"": ({}, warm(lambda progress: max(1 - progress, 0)))},
        "cosine": {"": ({}, cosine()), "_cycles": ({"num_cycles": 1.3}, cosine(cycles=1.3))},
        "cosine_with_restarts": {"": ({}, restarts(1)), "_cycles": ({"num_cycles": 3}, restarts(3))},
        "polynomial": {
            "": ({}, polynomial(1e-7, 1)),
            "_power": ({"lr_end": 0.04, "power": 1.7}, polynomial(0.04, 1.7)),
        },
        "inverse_sqrt": {"": ({}, inverse_sqrt(warmup or 10_000)), "_timescale": ({"timescale": 3}, inverse_sqrt(3))},
        "cosine_with_min_lr": {
            "": ({"min_lr": 0.04}, cosine(0.04 / START_RATES[0])),
            "_rate": ({"min_lr_rate": 0.15, "num_cycles": 1.3}, cosine(0.15, 1.3)),
        },
        "cosine_warmup_with_min_lr": {
            "": ({"min_lr": 0.04}, one_ahead(0.04 / START_RATES[0])),
            "_rate": ({"min_lr_rate": 0.15, "num_cycles": 1.3, "warmup_lr_rate": 0.35}, one_ahead(0.15, 1.3, 0.35)),
        },
        "warmup_stable_decay": {
            "": ({**decay, "num_stable_steps": 4}, stable(float, lambda p: 1 - half_cosine(p), until=warmup + 4)),
            "_cosine": (
                {**floored, "warmup_type": "cosine", "num_cycles": 0.4},
                stable(half_cosine, lambda p: 1 - half_cosine(0.8 * p), 0.15),
            ),
            "_linear": ({**floored, "decay_type": "linear"}, stable(float, lambda p: 1 - p, 0.15)),
            "_sqrt": (
                {**floored, "warmup_type": "1-sqrt", "decay_type": "1-sqrt"},
                stable(lambda p: 1 - math.sqrt(1 - p), lambda p: 1 - math.sqrt(p), 0.15),
            ),
        },
    }


def _watching_a_metric(kind: str) -> dict[str, Scheduler]:
    def create(optimizer: Any, **options: Any) -> Any:
        return optimization.get_scheduler(kind, optimizer, scheduler_specific_kwargs=options or None)

    watch = partial(watching, create, greedily if kind == "greedy" else on_plateaus)
    tuned = {"factor": 0.7, "patience": 2, "threshold": 0.05, "cooldown": 3, "min_lr": [0.06, 0.03]}
    found = {kind: watch(), f"{kind}_tuned": watch(**tuned)}
    if kind == "greedy":
        for mode, scale in (("min", "rel"), ("max", "rel"), ("max", "abs")):
            found[f"greedy_{mode}_{scale}"] = watch(mode=mode, threshold_mode=scale, warmup=2, max_lr=0.5, **tuned)
        hasty = {"factor": 0.4, "patience": 1, "min_lr": 0.05, "max_lr": [0.9, 0.2], "reset_start": 3}
        found["greedy_resets"] = watch(**hasty)
        found["greedy_resets_max"] = watch(mode="max", cooldown=1, warmup=2, **hasty)
        found["greedy_smooth"] = watch(smooth=True, window_size=4, threshold=0.03, **hasty)
    return found
