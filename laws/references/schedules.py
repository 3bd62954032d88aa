"""Learning rate schedules in closed form, written from their papers and documentation. `t` counts steps from 0."""

from __future__ import annotations

import math
from typing import Sequence


def between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def half_cosine(progress: float) -> float:
    """Rises from 0 to 1 as progress does, slowly at both ends, and then falls again."""
    return (1 - math.cos(math.pi * progress)) / 2


def since_restart(t: int, first: int, growth: int) -> float:
    """How far step t is into its period, from 0 to 1, if each period is `growth` times the one before."""
    return t / first if t < first else since_restart(t - first, first * growth, growth)


def triangle(t: int, up: int, down: int) -> float:
    t %= up + down
    return t / up if t <= up else 1 - (t - up) / down


def through_corners(t: int, corners: Sequence[tuple[float, float]], cosine: bool) -> float:
    """The curve through points (step, value), of straight or of cosine pieces."""
    (begin, start), (finish, end) = next(pair for pair in zip(corners, corners[1:]) if t <= pair[1][0])
    progress = (t - begin) / (finish - begin)
    return between(start, end, half_cosine(progress) if cosine else progress)


def on_plateaus(
    rates, metrics, mode="min", factor=0.1, patience=10, threshold=1e-4, threshold_mode="rel", cooldown=0, min_lr=0.0
):
    """The rates after ReduceLROnPlateau has seen these metrics."""
    best, bad, resting = None, 0, 0
    for metric in metrics:
        best, bad = (metric, 0) if _improves(metric, best, mode, threshold, threshold_mode) else (best, bad + 1)
        if resting:
            resting, bad = resting - 1, 0
        if bad > patience:
            rates = [max(rate * factor, floor) for rate, floor in zip(rates, _for_each(min_lr, rates))]
            resting, bad = cooldown, 0
    return rates


def greedily(
    starts,
    metrics,
    mode="min",
    factor=0.95,
    patience=10,
    threshold=1e-6,
    threshold_mode="abs",
    cooldown=0,
    warmup=0,
    min_lr=1e-3,
    max_lr=1.0,
    smooth=False,
    window_size=50,
    reset_start=500,
):
    """The rates after GreedyLR has seen these metrics: up after a run of better ones, down after a run of others."""
    floors, ceilings = _for_each(min_lr, starts), _for_each(max_lr, starts)
    rates, seen, best, good, bad, resting, at_floor = starts, [], None, 0, 0, 0, 0
    for metric in metrics:
        seen = [*seen, metric][-window_size:] if smooth else [metric]
        if resting:
            resting -= 1
            continue
        mean = sum(seen) / len(seen)
        improves = _improves(mean, best, mode, threshold, threshold_mode)
        best, good, bad = (mean, good + 1, 0) if improves else (best, 0, bad + 1)
        if good > patience:
            rates = [min(rate / factor, ceiling) for rate, ceiling in zip(rates, ceilings)]
            good, resting, at_floor = 0, warmup, 0
        if bad > patience:
            rates = [max(rate * factor, floor) for rate, floor in zip(rates, floors)]
            bad, resting, at_floor = 0, cooldown, at_floor + (rates == floors)
            if at_floor == reset_start:
                rates, seen, best, at_floor = starts, [], None, 0
    return rates


def _improves(metric, best, mode, threshold, threshold_mode):
    if best is None:
        return True
    gain = best - metric if mode == "min" else metric - best
    return gain > (threshold * best if threshold_mode == "rel" else threshold)


def _for_each(value, groups):
    return list(value) if isinstance(value, list) else [value] * len(groups)
