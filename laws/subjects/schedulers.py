"""Every learning rate scheduler in torch, with its main options, alone and combined."""

from __future__ import annotations

import inspect
import math
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable, Iterable, Sequence

import torch
from torch.optim import lr_scheduler, swa_utils

from fixtures.evidence import require, setup
from fixtures.subjects import subjects
from laws.references.schedules import between, half_cosine, on_plateaus, since_restart, through_corners, triangle

START_RATES = [0.3, 0.07]
"""Of the two parameter groups. The first is also the optimizer's default."""


def _two_groups(groups: list[dict[str, Any]]) -> Any:
    groups[1]["lr"] = START_RATES[1]
    return torch.optim.SGD(groups, lr=START_RATES[0], momentum=0.5)


@dataclass
class Scheduler:
    """For your own: `Scheduler(lambda optimizer: Noam(optimizer, 4), formula=by_factor(lambda step: ...))`."""

    create: Callable[..., Any]
    formula: Callable[[int], Sequence[float]] | None = None
    """The rate of each group at a step."""
    momentum: Callable[[int], float] | None = None
    steps: int = 24
    metrics: Sequence[float] = ()
    """What each step is told, for a scheduler that watches a metric."""
    takes_last_epoch: bool = False
    optimizer: Callable[[list[dict[str, Any]]], Any] = _two_groups

    @setup
    def new_optimizer(self) -> Any:
        require(self.steps > 1, "the schedule has no steps")
        return self.optimizer([{"params": [torch.nn.Parameter(torch.ones(2))]} for _ in START_RATES])

    def advance(self, optimizer: Any, scheduler: Any, steps: Iterable[int]) -> dict[int, list[dict[str, Any]]]:
        """Train, and return the settings of the parameter groups with which each step was taken."""
        used = {}
        for step in steps:
            used[step] = [dict(group) for group in optimizer.param_groups]
            for group in optimizer.param_groups:
                group["params"][0].grad = torch.ones(2)
            optimizer.step()
            scheduler.step(*self.metrics[step : step + 1])
        return used

    def unbroken(self) -> dict[int, list[dict[str, Any]]]:
        optimizer = self.new_optimizer()
        return self.advance(optimizer, self.create(optimizer), range(self.steps))


def setting_of(used: dict[int, list[dict[str, Any]]], key: str = "lr") -> dict[int, list[float]]:
    return {step: [float(group[key]) for group in groups] for step, groups in used.items()}


def by_factor(factor: Callable[[int], float]) -> Callable[[int], list[float]]:
    return lambda step: [start * factor(step) for start in START_RATES]


def watching(create: Callable[..., Any], formula: Callable[..., list[float]], **options: Any) -> Scheduler:
    """On a metric that improves fast, then too slowly for some thresholds, then wavers, and at last improves again."""
    losses = [9 - 0.61 * step for step in range(9)] + [4.1 - 0.043 * step for step in range(9)]
    losses += [4.3 + 0.5 * math.sin(2.1 * step) for step in range(26)] + [3.3 - 0.19 * step for step in range(14)]
    metrics = [11 - loss for loss in losses] if options.get("mode") == "max" else losses
    return Scheduler(
        partial(create, **options),
        lambda step: formula(START_RATES, metrics[:step], **options),
        steps=len(metrics),
        metrics=metrics,
    )


@subjects(requires=["torch>=2.0"])
def scheduler() -> dict[str, Scheduler]:
    found = {**_decays(), **_cycles(), **_plateaus(), **_combinations()}
    for name in lr_scheduler.__all__:
        create = getattr(lr_scheduler, name)
        if inspect.isclass(create) and name != "LRScheduler" and name not in {key.split("_")[0] for key in found}:
            found[name] = Scheduler(setup(create))  # A new one is judged if its defaults are enough to build it.
    found["vacuous_no_steps"] = Scheduler(lr_scheduler.LinearLR, by_factor(float), steps=0, takes_last_epoch=True)
    return found


def _torch(create: Any, rate: Callable[[int, float], float], momentum: Any = None, **options: Any) -> Scheduler:
    """`rate` takes the step and the rate with which a group started."""
    return Scheduler(
        partial(create, **options), lambda t: [rate(t, start) for start in START_RATES], momentum, takes_last_epoch=True
    )


def _decays() -> dict[str, Scheduler]:
    s = lr_scheduler
    return {
        "LambdaLR": _torch(s.LambdaLR, lambda t, lr: lr / (2 + t), lr_lambda=lambda t: 1 / (2 + t)),
        "MultiplicativeLR": _torch(
            s.MultiplicativeLR, lambda t, lr: lr * 2 / (t + 2), lr_lambda=lambda t: (t + 1) / (t + 2)
        ),
        "StepLR": _torch(s.StepLR, lambda t, lr: lr * 0.7 ** (t // 4), step_size=4, gamma=0.7),
        "MultiStepLR": _torch(
            s.MultiStepLR, lambda t, lr: lr * 0.7 ** ((t >= 3) + 2 * (t >= 8)), milestones=[3, 8, 8], gamma=0.7
        ),
        "ConstantLR": _torch(s.ConstantLR, lambda t, lr: lr * (0.4 if t < 8 else 1), factor=0.4, total_iters=8),
        "LinearLR": _torch(
            s.LinearLR,
            lambda t, lr: lr * between(0.2, 0.9, min(t / 7, 1)),
            start_factor=0.2,
            end_factor=0.9,
            total_iters=7,
        ),
        "ExponentialLR": _torch(s.ExponentialLR, lambda t, lr: lr * 0.9**t, gamma=0.9),
        "PolynomialLR": _torch(s.PolynomialLR, lambda t, lr: lr * max(1 - t / 17, 0) ** 1.6, total_iters=17, power=1.6),
        "SWALR_cos": _torch(swa_utils.SWALR, lambda t, lr: between(lr, 0.02, half_cosine(min(t / 10, 1))), swa_lr=0.02),
        "SWALR_linear": _torch(
            swa_utils.SWALR,
            lambda t, lr: between(lr, 0.02, min(t / 13, 1)),
            swa_lr=0.02,
            anneal_epochs=13,
            anneal_strategy="linear",
        ),
    }


def _cycles() -> dict[str, Scheduler]:
    def restarts(growth: int) -> Scheduler:
        return _torch(
            lr_scheduler.CosineAnnealingWarmRestarts,
            lambda t, lr: between(lr, 0.02, half_cosine(since_restart(t, 3, growth))),
            T_0=3,
            T_mult=growth,
            eta_min=0.02,
        )

    def cyclic(height: Callable[[int], float], **options: Any) -> Scheduler:
        return _torch(
            lr_scheduler.CyclicLR,
            lambda t, lr: between(lr, 0.8, triangle(t, 3, 4) * height(t)),
            lambda t: between(0.85, 0.6, triangle(t, 3, 4) * height(t)),
            base_lr=START_RATES,
            max_lr=0.8,
            step_size_up=3,
            step_size_down=4,
            base_momentum=0.6,
            max_momentum=0.85,
            **options,
        )

    def one_cycle(steps: list[int], rates: list[float], momenta: list[float], **options: Any) -> Scheduler:
        cosine = options.get("anneal_strategy") != "linear"
        return _torch(
            lr_scheduler.OneCycleLR,
            lambda t, lr: lr * through_corners(t, list(zip(steps, rates)), cosine),
            lambda t: through_corners(t, list(zip(steps, momenta)), cosine),
            max_lr=START_RATES,
            pct_start=0.25,
            div_factor=5,
            final_div_factor=4,
            **options,
        )

    two_phases = [0, 5, 23], [0.2, 1, 0.05], [0.95, 0.85, 0.95]
    three_phases = [0, 5, 10, 23], [0.2, 1, 0.2, 0.05], [0.95, 0.85, 0.95, 0.95]
    return {
        "CosineAnnealingLR": _torch(
            lr_scheduler.CosineAnnealingLR, lambda t, lr: between(lr, 0.02, half_cosine(t / 9)), T_max=9, eta_min=0.02
        ),
        "CosineAnnealingWarmRestarts": restarts(1),
        "CosineAnnealingWarmRestarts_growing": restarts(2),
        "CyclicLR": cyclic(lambda t: 1),
        "CyclicLR_triangular2": cyclic(lambda t: 0.5 ** (t // 7), mode="triangular2"),
        "CyclicLR_exp_range": cyclic(lambda t: 0.9**t, mode="exp_range", gamma=0.9),
        "CyclicLR_own_scale": cyclic(lambda t: 1 / (t // 7 + 1), scale_fn=lambda cycle: 1 / cycle),
        "OneCycleLR": one_cycle(*two_phases, total_steps=24),
        "OneCycleLR_linear": one_cycle(*two_phases, epochs=4, steps_per_epoch=6, anneal_strategy="linear"),
        "OneCycleLR_three_phase": one_cycle(*three_phases, total_steps=24, three_phase=True),
    }


def _plateaus() -> dict[str, Scheduler]:
    plateau = partial(watching, lr_scheduler.ReduceLROnPlateau, on_plateaus)
    tuned = {"factor": 0.7, "patience": 2, "threshold": 0.05, "cooldown": 3, "min_lr": [0.06, 0.03]}
    found = {"ReduceLROnPlateau": plateau()}
    for mode in ("min", "max"):
        for scale in ("rel", "abs"):
            found[f"ReduceLROnPlateau_{mode}_{scale}"] = plateau(mode=mode, threshold_mode=scale, **tuned)
    return found


def _combinations() -> dict[str, Scheduler]:
    def chained(*parts: Scheduler) -> Scheduler:
        def factor(t: int) -> float:
            first, second = (part.formula(t)[0] / START_RATES[0] for part in parts)
            return first * second

        return Scheduler(lambda o: lr_scheduler.ChainedScheduler([part.create(o) for part in parts]), by_factor(factor))

    def sequential(first: Scheduler, second: Scheduler, milestone: int = 5) -> Scheduler:
        return Scheduler(
            lambda o: lr_scheduler.SequentialLR(o, [first.create(o), second.create(o)], [milestone]),
            lambda t: first.formula(t) if t < milestone else second.formula(t - milestone),
        )

    single = {**_decays(), **_cycles()}
    warmup, chain = single["LinearLR"], chained(single["ConstantLR"], single["ExponentialLR"])
    found = {
        "ChainedScheduler": chain,
        "ChainedScheduler_warmup_and_steps": chained(warmup, single["StepLR"]),
        "SequentialLR_chain_first": sequential(chain, single["StepLR"]),
        "SequentialLR_chain_second": sequential(warmup, chain),
        "SequentialLR_nested_first": sequential(sequential(warmup, single["ExponentialLR"], 3), single["StepLR"], 9),
        "SequentialLR_nested_second": sequential(warmup, sequential(single["StepLR"], single["ExponentialLR"])),
    }
    # The others go on from the current rate, or set the starting rate themselves, so no one formula is right.
    followers = "LambdaLR StepLR MultiStepLR ConstantLR ExponentialLR PolynomialLR CosineAnnealingLR"
    for name in [*followers.split(), "CosineAnnealingWarmRestarts_growing"]:
        found[f"SequentialLR_then_{name}"] = sequential(warmup, single[name])
    return found
