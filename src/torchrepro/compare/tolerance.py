"""How far apart two summaries are, and how much of that rounding explains."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from torchrepro.compare.recording import Summary

Quantity = Literal["data", "output", "loss", "gradient"]
_EPSILON = {"bfloat16": 2**-7, "float16": 2**-10}
SINGLE = 2**-23
"""Also for float64: summaries are made in float32."""


def epsilon(*dtypes: str | None) -> float:
    """That of the coarsest."""
    return max((_EPSILON.get(dtype or "", SINGLE) for dtype in dtypes), default=SINGLE)


def distance(old: Summary | None, new: Summary | None, factor: float = 1) -> float:
    """An estimate of the norm of `new - factor * old`. A tensor that is missing counts as zeros."""
    if not (old and new):
        return abs(factor) * norm(old) + norm(new)
    if old[0] < 0 or new[0] < 0:
        return 0 if old[0] == new[0] else math.inf
    gaps = [b - factor * a for a, b in zip(old[1:], new[1:], strict=False)]
    return max(math.hypot(*gaps) / math.sqrt(len(gaps) or 1), abs(new[0] - abs(factor) * old[0]))


def norm(summary: Summary | None) -> float:
    return 0 if not summary else math.inf if summary[0] < 0 else summary[0]


def total_norm(summaries: Iterable[Summary]) -> float:
    return math.hypot(*filter(math.isfinite, map(norm, summaries)))


def relative(old: Summary | None, new: Summary | None, *, factor: float = 1, beside: float = 0) -> float:
    """As a share of their size, and of `beside`: a value that should be zero is all rounding."""
    gap = distance(old, new, factor)
    return gap and (gap if math.isinf(gap) else gap / (max(abs(factor) * norm(old), norm(new)) + beside))


def relative_gap(old: float, new: float, beside: float = 0) -> float:
    if not (math.isfinite(old) and math.isfinite(new)):
        return 0 if math.isfinite(old) == math.isfinite(new) else math.inf
    return abs(new - old) / (max(abs(old), abs(new), beside) or 1)


@dataclass
class Tolerance:
    """For one pair of runs. It goes by the dtype, by the noise that was measured, and by how far the runs drifted."""

    noise: Mapping[Quantity, float] = field(default_factory=dict)
    seen: dict[Quantity, float] = field(default_factory=dict)
    """The largest distances that were put down to rounding."""
    epsilon: float = SINGLE
    drift: float | None = None
    """None while both runs start each step from the same weights."""

    def begin_step(self, epsilon: float, *, on_track: bool) -> None:
        self.epsilon, self.drift = epsilon, None if on_track else max(self.seen.values(), default=0)

    def limit(self, quantity: Quantity) -> float:
        # Sums of many terms in float32 lose two digits. Kernels of 16 bits add in float32, and round once.
        is_half = self.epsilon > SINGLE
        limit = self.epsilon * ((2 if quantity == "loss" else 4) if is_half else 100)
        if self.drift is not None:
            # Nothing was measured, and one ReLU that tips the other way moves a gradient by this much.
            unmeasured = math.sqrt(self.epsilon) * (1 if is_half else 10) if quantity == "gradient" else 10 * limit
            limit = max(limit, unmeasured / (1 + 4 * is_half * (quantity != "gradient")), min(5 * self.drift, 0.3))
        return max(limit, self.noise.get(quantity, 0) * (1.5 if is_half else 4))

    def exceeds(self, quantity: Quantity, share: float) -> bool:
        if share > self.limit(quantity):
            return True
        self.seen[quantity] = max(self.seen.get(quantity, 0), share)
        return False
