"""The differences that have been found so far between two recordings."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from torchrepro.compare.recording import Process, Step
from torchrepro.compare.tolerance import Tolerance
from torchrepro.corpus.outcomes import DifferenceKind

KINDS: tuple[DifferenceKind, ...] = get_args(DifferenceKind)


@dataclass(frozen=True)
class Difference:
    kind: DifferenceKind
    aspect: str
    """Tells the independent differences of one kind apart. Each is reported once, where it first shows."""
    step: int
    names: Sequence[str]
    text: str
    old: str
    new: str
    rank: int = 0
    size: float | None = None
    """As a share of the values, where rounding might be the cause."""
    form: Hashable = None
    """With `size`, it tells whether another release shows this very difference, or only one of its kind."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.aspect

    def resembles(self, other: "Difference") -> bool:
        sizes = (self.size or 0, other.size or 0)
        return self.form == other.form and (sizes[0] == sizes[1] or math.isclose(*sizes, rel_tol=0.2))


class StepPair(NamedTuple):
    number: int
    rank: int
    old: Step
    new: Step


class ProcessPair(NamedTuple):
    old: Process
    new: Process


@dataclass
class Findings:
    tolerance: Tolerance
    by_identity: dict[tuple[str, str], Difference] = field(default_factory=dict)
    unjudged: set[int] = field(default_factory=set)
    """Steps in which a difference may hide others in the loss or the gradients."""
    hides_data: bool = False
    """The batches differ, and a shifted random state may be all the reason."""
    by_layer: dict[str, dict[str, dict[int, float]]] = field(default_factory=lambda: {"output": {}, "gradient": {}})
    """For each layer and step, how far apart the runs are."""

    def add(self, *differences: Difference | None) -> None:
        for each in filter(None, differences):
            self.by_identity.setdefault(each.identity, each)

    def of(self, *kinds: DifferenceKind) -> list[Difference]:
        return [each for each in self.by_identity.values() if each.kind in kinds]

    def remove(self, differences: Iterable[Difference]) -> None:
        for each in list(differences):
            del self.by_identity[each.identity]

    @property
    def differences(self) -> list[Difference]:
        return in_order(self.by_identity.values())

    def note_distance(self, quantity: str, name: str, step: int, share: float) -> None:
        steps = self.by_layer[quantity].setdefault(name or "model", {})
        steps[step] = max(steps.get(step, 0), min(share, 2))


def in_order(differences: Iterable[Difference]) -> list[Difference]:
    return sorted(differences, key=lambda each: (each.step, KINDS.index(each.kind)))


def listed(names: Sequence[str], noun: str = "more") -> str:
    shown = [name or "the model" for name in names]
    return " and ".join(shown) if len(shown) <= 2 else f"{shown[0]} and {len(shown) - 1} {noun}"


def numbers(old: float, new: float) -> tuple[str, str]:
    """With as many digits as it takes to see that they differ."""
    digits = next((digits for digits in range(3, 9) if f"{old:.{digits - 1}g}" != f"{new:.{digits - 1}g}"), 3)
    return f"{old:.{digits}g}", f"{new:.{digits}g}"


def percent(share: float) -> str:
    return "100% or more" if share >= 1 else f"{100 * share:.2g}%"


def shape_text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "a scalar"
