"""From two environments that differ in outcome to the package, and the release, that made the difference."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from packaging.version import Version

from torchrepro.bisect.evaluate import Boundary, Evaluator, Step
from torchrepro.bisect.package_subsets import Moves, Subsets, describe, moves_between, nearest, only
from torchrepro.bisect.ranges.pins import release_on_index
from torchrepro.bisect.ranges.range import Point
from torchrepro.bisect.ranges.releases import releases_between
from torchrepro.bisect.search import find_changes
from torchrepro.bisect.stacks import stacks_between
from torchrepro.corpus.libraries import trains_models
from torchrepro.environments.resolve.releases import Release
from torchrepro.system.console import tell

_DEPTH = 3
"""How often the blame may pass on to a companion."""


@dataclass(frozen=True)
class Finding:
    package: str | None
    """None where no package could be singled out."""
    boundary: Boundary
    together_with: tuple[str, ...] = ()
    """It takes these as well: neither makes the difference alone."""
    inseparable: tuple[str, ...] = ()
    """These moved with it, and could not be tested apart."""
    companion_of: str | None = None
    """The package that was searched, where that turned out to be innocent."""
    flaky: Step | None = None
    """A repeat that gave another outcome."""


@dataclass(frozen=True)
class _Blame:
    guilty: list[str]
    inseparable: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    """The guilty do not run without these, which change nothing by themselves."""


@dataclass(frozen=True)
class CulpritSearch:
    evaluator: Evaluator
    repeats: int
    pre: bool

    def confirm(self, package: str | None, boundary: Boundary, then: Sequence[Point] = ()) -> Finding:
        """Repeat both sides. `then` are the points that may come next."""
        runs = [(side, attempt) for attempt in range(1, self.repeats + 1) for side in (boundary.before, boundary.after)]
        self.evaluator.expect([*((side.point, attempt) for side, attempt in runs), *((point, 0) for point in then)])
        for side, attempt in runs:
            again = self.evaluator.test(side.point, attempt=attempt, is_end=True, then=then)
            if again.key != side.key:
                return Finding(package, boundary, flaky=again)
        return Finding(package, boundary)

    def explain(self, boundary: Boundary, suspect: str | None, depth: int = 0) -> Iterator[Finding]:
        subsets = _subsets_of(boundary)
        finding = self.confirm(suspect, boundary, then=subsets.to_convict(suspect))
        if finding.flaky:
            yield finding
            return
        blame = self._blame(boundary, subsets, [suspect] if suspect else [])
        if not blame.guilty:
            yield replace(finding, inseparable=blame.inseparable)
        for name in blame.guilty:
            if name == suspect or depth >= _DEPTH:
                others = tuple(other for other in blame.guilty if other != name)
                yield replace(finding, package=name, together_with=others, inseparable=blame.inseparable)
                continue
            for found in self._release_of(name, boundary, blame, depth):
                yield replace(found, companion_of=suspect if suspect not in (*blame.guilty, found.package) else None)

    def explain_upgrade(self, boundary: Boundary) -> Iterator[Finding]:
        """Between two stacks that may be years apart: first the day, then the package, then its release."""
        points = stacks_between(self.evaluator, boundary)
        if len(points) == 2:
            yield from self.explain(boundary, None)
            return
        for day in self.evaluator.search(points):
            subsets = _subsets_of(day)
            blame = self._blame(day, subsets, _suspects(subsets.moves, day.after.point.date))
            if not blame.guilty:
                yield replace(self.confirm(None, day), inseparable=blame.inseparable)
            for name in blame.guilty:
                yield from self._release_of(name, day, blame, 0)

    def _blame(self, boundary: Boundary, subsets: Subsets, suspects: list[str]) -> _Blame:
        """The fewest packages that bring about the new outcome. The suspects are tried first."""
        moves, loosely, strictly = subsets.moves, subsets.with_what_they_force, subsets.alone
        if subsets.before.python != subsets.after.python:
            return _Blame([], ("python", *(name for name in moves if name not in suspects[:1])))
        if len(moves) <= 1:
            return _Blame(list(moves))
        tell(f"{len(moves)} packages differ between {boundary.before.point.label} and {boundary.after.point.label}.")

        @cache
        def step(mix: Callable[[tuple[str, ...]], Point], names: tuple[str, ...]) -> Step:
            return self.evaluator.test(mix(names))

        def flips(mix: Callable[[tuple[str, ...]], Point], names: tuple[str, ...]) -> bool | None:
            if len(names) in (0, len(moves)):
                return bool(names)
            key = step(mix, names).key
            return None if key is None else key == boundary.after.key

        for suspect in (name for name in suspects if name in moves):
            flipped = flips(loosely, (suspect,))
            if flipped is None and self._is_needed(suspect, boundary):
                return _Blame([suspect], needed=tuple(name for name in moves if name != suspect))
            if flipped:
                guilty = [suspect]
                break
        else:
            guilty = fewest(list(moves), partial(flips, loosely))
        without = {name: flips(loosely, tuple(other for other in guilty if other != name)) for name in guilty}
        if None in without.values() and False in without.values():
            needed = tuple(name for name in guilty if without[name] is None)
            return _Blame([name for name in guilty if name not in needed], needed=needed)
        # What the guilty forced to move may be the real cause.
        reached = subsets.after.pins if len(guilty) == len(moves) else step(loosely, tuple(guilty)).pins
        forced = subsets.forced(guilty, reached)
        if not forced:
            return _Blame(guilty)
        alone = flips(strictly, forced)
        if alone:
            return _Blame(fewest(list(forced), partial(flips, strictly)))
        return _Blame(guilty, () if alone is False or flips(strictly, tuple(guilty)) else forced)

    def _is_needed(self, name: str, boundary: Boundary) -> bool:
        """The test the other way round, for a new release that cannot run beside its old companions."""
        assert boundary.after.lock
        back = {name: boundary.before.pins.get(name)}
        step = self.evaluator.test(Point(f"as after, but {describe(back)}", partial(only, boundary.after.lock, back)))
        return step.key == boundary.before.key

    def _release_of(self, name: str, boundary: Boundary, blame: _Blame, depth: int) -> Iterator[Finding]:
        """Search the releases of one package. What has no part in the blame stays as it was before."""
        before, after = boundary.before.lock, boundary.after.lock
        assert before and after
        old, new = before.pins.get(name), after.pins.get(name)
        partners = tuple(other for other in blame.guilty if other != name)
        others = {other: after.pins.get(other) for other in (*partners, *blame.needed)}

        def point(version: str | None, release: Release | None = None) -> Point:
            date, yanked = (release.date, release.yanked) if release else (None, False)
            as_of = date if release and not others else after.spec.date
            resolve = cache(partial(nearest, before, {**others, name: version}, as_of))
            return Point(f"{name} {version or 'absent'}", resolve, version or "", date, yanked)

        points = [point(old), point(new)]
        if old and new:
            chosen = releases_between(name, *sorted([Version(old), Version(new)]), pre=self.pre)
            points = [point(str(each.version), each) for each in sorted(chosen, reverse=Version(old) > Version(new))]
        found = self.evaluator.search(points)
        if not found:
            rest = tuple(other for other in moves_between(before.pins, after.pins) if other != name)
            yield replace(self.confirm(name, boundary), inseparable=rest, together_with=partners)
        for finding in (finding for each in found for finding in self.explain(each, name, depth + 1)):
            yield replace(finding, together_with=(*finding.together_with, *partners))


def _subsets_of(boundary: Boundary) -> Subsets:
    assert boundary.before.lock and boundary.after.lock
    return Subsets(boundary.before.lock, boundary.after.lock)


def _suspects(moves: Moves, day: datetime.date | None) -> list[str]:
    """The libraries of training, and then what came out that day, which may have brought the others with it."""
    found = {name: release_on_index(name, Version(version)) for name, version in moves.items() if version}
    new = [name for name, release in found.items() if release and release.date == day]
    return list(dict.fromkeys([*filter(trains_models, moves), *new]))


def fewest(names: list[str], flips: Callable[[tuple[str, ...]], bool | None]) -> list[str]:
    """Some of `names` that flip the outcome, given that all of them do and none does not. None means untestable."""
    guilty: list[str] = []
    while names and not flips(tuple(guilty)):
        count = len(names)

        def test(
            length: int, _: int, names: list[str] = names, guilty: list[str] = guilty, count: int = count
        ) -> bool | None:
            return length == count if length in (0, count) else flips((*guilty, *names[:length]))

        low, high = find_changes(count + 1, test)[0]
        guilty, names = [*guilty, *names[low:high]], names[:low]
    # Untestable steps may have swept innocents along.
    for name in list(guilty):
        if len(guilty) > 1 and flips(tuple(other for other in guilty if other != name)):
            guilty.remove(name)
    return sorted(guilty)
