"""Find the release at which a use stops working."""

from collections.abc import Mapping
from typing import NamedTuple

from torchrepro.upgrade.api import Api
from torchrepro.upgrade.index.facts import ModuleFacts
from torchrepro.upgrade.index.history import history_of
from torchrepro.upgrade.uses import Fault, Use, judge


class Removal(NamedTuple):
    fault: Fault
    distribution: str
    place: int
    """That of the first release in which it fails."""

    @property
    def release(self) -> str:
        return history_of(self.distribution).releases[self.place]


class Apis:
    """Keeps each set of releases that was asked for, with all that has been looked up in it."""

    def __init__(self, own: Mapping[str, ModuleFacts] | None = None) -> None:
        self._own, self._apis = own, dict[frozenset[tuple[str, int]], Api]()

    def at(self, places: Mapping[str, int]) -> Api:
        key = frozenset(places.items())
        if key not in self._apis:
            self._apis[key] = Api(places, self._own)
        return self._apis[key]

    def fault(self, use: Use, places: Mapping[str, int]) -> Fault | None:
        judgement = judge(self.at(places), use)
        return judgement if isinstance(judgement, Fault) and judgement.certain else None

    def removal(self, use: Use, old: dict[str, int], new: dict[str, int]) -> Removal | None:
        """None unless the use works with the old releases, and certainly fails with the new."""
        fault = self.fault(use, new)
        before = fault and judge(self.at(old), use)
        is_let_through = use.kind == "keyword" and isinstance(before, Fault) and not before.certain
        if not (fault and (before == "works" or is_let_through)):
            return None
        # The library at fault is one that mends it by going back alone. Failing that, they go back one after another.
        changed = [name for name in new if old[name] != new[name]]
        alone = (name for name in changed if judge(self.at(new | {name: old[name]}), use) == "works")
        places = dict(new)
        for name in [first] if (first := next(alone, None)) else changed:
            step = 1 if old[name] > new[name] else -1
            while places[name] != old[name]:
                if not self.fault(use, places | {name: places[name] + step}):
                    return Removal(fault, name, places[name])
                places[name] += step
        return None
