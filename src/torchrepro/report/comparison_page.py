"""A comparison as one page that loads nothing: both runs' loss and learning rate, and where they part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from torchrepro.compare.summary import Summary
from torchrepro.report import comparison
from torchrepro.report.pages import templates

_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 440, 12, 190
_DECADES = 7
"""The map tells shares apart from this many powers of ten below 1."""
_MOST_CELLS = 60_000


@dataclass(frozen=True)
class Plot:
    title: str
    lines: dict[str, list[tuple[float, float, str]]]
    """For each side, the place and the label of each point."""
    levels: list[tuple[float, str]]
    steps: list[tuple[float, int]]


def as_html(summary: Summary) -> str:
    plots = [
        _plot("Loss", summary.old.losses, summary.new.losses),
        _plot("Learning rate", summary.old.rates, summary.new.rates),
    ]
    longest = max(map(len, summary.by_layer.values()), default=0)
    shown = range(min(summary.steps, _MOST_CELLS // (longest or 1)))
    pages = templates()
    pages.filters |= {"shade": _shade}
    page = pages.get_template("comparison.html")
    return page.render(summary=summary, words=comparison, plots=list(filter(None, plots)), shown=shown, str=str) + "\n"


def _plot(title: str, old: Sequence[float | None], new: Sequence[float | None]) -> Plot | None:
    sides = {
        name: [(step, value) for step, value in enumerate(values) if value is not None and math.isfinite(value)]
        for name, values in (("old", old), ("new", new))
    }
    values = [value for points in sides.values() for _, value in points]
    if not values:
        return None
    low, high, last = min(0, *values), max(0, *values), max(len(old), len(new), 2) - 1

    def x(step: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / last, 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - low) / (high - low or 1), 1)

    lines = {name: [(x(s), y(v), f"{name}, step {s}: {v:.6g}") for s, v in points] for name, points in sides.items()}
    levels = [(y(value), f"{value:.3g}") for value in dict.fromkeys((low, (low + high) / 2, high))]
    return Plot(title, lines, levels, [(x(step), step) for step in range(0, last + 1, math.ceil(last / 10))])


def _shade(share: float) -> int:
    return 0 if share <= 0 else max(0, min(_DECADES, _DECADES + round(math.log10(share))))
