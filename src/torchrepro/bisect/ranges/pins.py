"""The range between the two sides of an upgrade."""

import datetime
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial

from packaging.utils import canonicalize_name
from packaging.version import Version

from torchrepro.bisect.package_subsets import exactly
from torchrepro.bisect.ranges.range import Point, Range
from torchrepro.corpus.spec import Spec
from torchrepro.corpus.versions import unmet
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.by_date import pythons_for
from torchrepro.environments.resolve.pin_files import PinFile
from torchrepro.environments.resolve.releases import Release, releases
from torchrepro.environments.resolve.uv_compile import ANY_DATE
from torchrepro.environments.sides import Side
from torchrepro.errors import BadInput
from torchrepro.system.console import tell


def over_pins(old: Side, new: Side) -> Range:
    first, last = (side if side.lock else replace(side, file=_on_the_index(side.file)) for side in (old, new))
    remarks = (*first.file.remarks, *last.file.remarks)
    for remark in remarks:
        tell(remark)
    return Range(
        partial(_points, first, last),
        {"--old": old.typed, "--new": new.typed},
        moves_everything=True,
        is_two_stacks=True,
        python=first.file.python if first.file.python == last.file.python else None,
        unknown=frozenset(first.file.unpinned | last.file.unpinned),
        remarks=remarks,
    )


def _on_the_index(given: PinFile) -> PinFile:
    """Without what the index does not have."""
    file = replace(given, pins=dict(given.pins), unpinned=set(given.unpinned), remarks=list(given.remarks))
    with ThreadPoolExecutor(8) as pool:
        found = dict(zip(file.pins, pool.map(release_on_index, file.pins, file.pins.values()), strict=True))
    for name in (name for name, release in found.items() if not release):
        file.remark(f"left out {name}=={file.pins.pop(name)}: the index does not have it")
        file.unpinned.add(name)
    if not file.pins:
        raise BadInput(f"{file.path}: holds no NAME==VERSION that the index has. Make it with 'pip freeze'.")
    file.loose = [need for need in file.loose if any(each.version in need.specifier for each in _known(need.name))]
    return file


def release_on_index(name: str, version: Version) -> Release | None:
    return next((each for each in _known(name) if each.version == version), None)


def _known(name: str) -> list[Release]:
    try:
        return releases(name)
    except BadInput:
        return []


def _date_of(side: Side) -> datetime.date | None:
    if side.lock:
        return side.lock.spec.date
    found = filter(None, map(release_on_index, side.file.pins, side.file.pins.values()))
    return max((release.date for release in found if release.date), default=None)


def _points(old: Side, new: Side, spec: Spec) -> list[Point]:
    @cache
    def same_on_both_sides() -> dict[str, str]:
        """Nobody knows how a package that was left out changed, so it must not change here and take the blame."""
        unknown, loose = old.file.unpinned | new.file.unpinned, [*old.file.loose, *new.file.loose]
        resolved = {**_lock(old, spec, {}).pins, **_lock(new, spec, {}).pins} if unknown else {}
        versions = {name: str(version) for name, version in {**resolved, **old.file.pins, **new.file.pins}.items()}
        excluded = {need.name for need in loose if unmet([need], versions)}
        return {name: version for name, version in versions.items() if name in unknown - excluded}

    def resolve(side: Side) -> Lock:
        return _lock(side, spec, same_on_both_sides())

    return [
        Point(side.file.path.name, partial(resolve, side), side.file.path.name, _date_of(side)) for side in (old, new)
    ]


def _lock(side: Side, spec: Spec, fixed: dict[str, str]) -> Lock:
    file, date = side.file, _date_of(side)
    pins = {name: str(version) for name, version in file.pins.items()} | fixed
    pins |= {name: version for name, version in spec.pins.items() if name in pins}
    missing = [need for need in (*spec.packages, *file.loose) if canonicalize_name(need.name) not in pins]
    spec = replace(
        spec,
        packages=tuple(need for need in spec.packages if need.specifier),
        python=file.python or spec.python or pythons_for(date)[0],
        date=max(filter(None, (date, spec.date)), default=None),
    )
    is_as_locked = side.lock and not missing and pins == side.lock.pins
    lock = replace(side.lock, spec=spec) if side.lock and is_as_locked else exactly(spec, pins, missing)
    return replace(lock, later=dict.fromkeys(spec.named, ANY_DATE))
