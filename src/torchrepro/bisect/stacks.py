"""The stacks that people had between two others. Packages that need each other move together, day by day."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from packaging.requirements import Requirement
from packaging.version import Version

from torchrepro.bisect.evaluate import Boundary, Evaluator
from torchrepro.bisect.package_subsets import exactly
from torchrepro.bisect.ranges.range import Point
from torchrepro.corpus.libraries import ALWAYS_INSTALLED, follows_torch, trains_models
from torchrepro.corpus.requirements import as_pins
from torchrepro.corpus.versions import version_changes
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.by_date import pythons_for
from torchrepro.environments.resolve.releases import releases
from torchrepro.environments.resolve.uv_compile import ANY_DATE, Impossible, resolve
from torchrepro.system.console import tell

_BUILT_FOR_TORCH = ("torch", "torchvision", "torchaudio", "xformers")
_FEW = 3
"""So many packages can be tried apart at once."""


def stacks_between(evaluator: Evaluator, boundary: Boundary) -> list[Point]:
    """With both ends. A build of torch takes gigabytes, so only those of the two ends are used if they will do."""
    first, last = boundary.before, boundary.after
    assert first.lock and last.lock
    walk = _Walk(first.lock, last.lock)
    if len(version_changes(first.pins, last.pins)) <= _FEW or not walk.days:
        return [first.point, *_other_python(first.lock, last.lock), last.point]
    tell(f"Walking the stacks of {len(walk.days)} days, from {walk.days[0]} to {walk.days[-1]}.")
    if (first.lock.python, first.pins.get("torch")) == (last.lock.python, last.pins.get("torch")):
        return [first.point, *walk.points(first.lock), last.point]
    on_old, on_new = walk.points(first.lock), walk.points(last.lock)
    # Look for a day whose libraries run on both, and change from one torch to the other there.
    for day in dict.fromkeys(round(share * (len(on_old) - 1)) for share in (1, 3 / 4, 1 / 2, 0)):
        before = evaluator.test(on_old[day])
        if before.key == last.key:
            return [first.point, *on_old[: day + 1], last.point]
        if before.key is not None and (after := evaluator.test(on_new[day])).key is not None:
            assert before.lock and after.lock
            earlier = [before.point] if before.key == first.key else on_old[: day + 1]
            later = [after.point] if after.key == last.key else on_new[day:]
            return [first.point, *earlier, *_other_python(before.lock, after.lock), *later, last.point]
    tell("No day's libraries run on the torch of both ends, so torch moves by date too.")
    return [first.point, *walk.points(None), last.point]


def _other_python(before: Lock, after: Lock) -> list[Point]:
    """One side's packages on the other's Python, which tells a change of Python from one of a package."""

    @cache
    def lock() -> Lock:
        try:
            return exactly(replace(before.spec, python=after.python), before.pins)
        except Impossible:
            return exactly(replace(after.spec, python=before.python), after.pins)

    label = "one side on the other's Python"
    return [Point(label, lock, label)] if before.python != after.python else []


@dataclass(frozen=True)
class _Walk:
    old: Lock
    new: Lock

    @property
    def rising(self) -> dict[str, tuple[Version, Version]]:
        both = version_changes(self.old.pins, self.new.pins).items()
        versions = {name: (Version(old), Version(new)) for name, (old, new) in both if old and new}
        return {name: (old, new) for name, (old, new) in versions.items() if old < new}

    @property
    def days(self) -> list[datetime.date]:
        """Those on which a library of training had a release, or else any package that differs."""
        start, end = self.old.spec.date, self.new.spec.date
        if not (start and end and start < end and self.rising):
            return []
        names = list(filter(trains_models, self.rising)) or list(self.rising)
        found = {day for name in names for day in self._release_days(name) if start < day < end}
        return sorted({start, *found, end})

    def _release_days(self, name: str) -> Iterator[datetime.date]:
        low, high = self.rising[name]
        return (
            each.date
            for each in releases(name)
            if low < each.version <= high and each.date and not each.version.is_prerelease
        )

    def points(self, held: Lock | None) -> list[Point]:
        """Each with the torch and the Python of `held`."""
        note = " on the new torch" * (held is self.new)
        return [Point(f"{day}{note}", cache(partial(self._lock, day, held)), str(day), day) for day in self.days]

    def _lock(self, day: datetime.date, held: Lock | None) -> Lock:
        old, new = self.old.pins, self.new.pins
        # What stays the same, or goes back, is kept as it was. What only one side has comes with whatever needs it.
        kept = {name: old[name] for name in old if name in new and name not in self.rising and not follows_torch(name)}
        if held:
            kept |= {name: held.pins[name] for name in _BUILT_FOR_TORCH if name in held.pins}
        bounds = {name: f">={low},<={high}" for name, (low, high) in self.rising.items() if name not in kept}
        needs = [Requirement(name + bounds[name]) for name in sorted(bounds, key=lambda name: not trains_models(name))]
        needs += [Requirement(name) for name in self.old.pins if name not in new and trains_models(name)]
        python = held.python if held else pythons_for(day)[0]
        spec = replace(self.old.spec, python=python, date=day)
        later = dict.fromkeys(kept, ANY_DATE)
        if held is self.new:  # A torch from after the day needs its own dependencies.
            own = resolve(replace(spec, date=None), as_pins({"torch": new["torch"]} if "torch" in new else {})).pins
            later |= dict.fromkeys(own.keys() - {ALWAYS_INSTALLED}, self.new.spec.date or ANY_DATE)
        # Old libraries need the setuptools of their day, whatever a newer torch asks for.
        force = [*as_pins(kept), *[Requirement(ALWAYS_INSTALLED)] * (held is self.new and ALWAYS_INSTALLED not in kept)]
        return resolve(spec, [*needs, *as_pins(kept)], later=later, force=force)
