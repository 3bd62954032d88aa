"""Decide what stays the same across a search: the Python, and one build of torch."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.version import Version

from torchrepro.bisect.evaluate import Evaluator
from torchrepro.bisect.ranges.range import Point
from torchrepro.corpus.spec import Spec
from torchrepro.corpus.versions import unmet
from torchrepro.environments.cache.disk import cached_torch_builds, gigabytes
from torchrepro.environments.lock import Lock, last_patch
from torchrepro.environments.resolve.by_date import pythons_for
from torchrepro.environments.resolve.uv_compile import Impossible
from torchrepro.errors import BadInput
from torchrepro.system.console import tell

_BUILDS_TRIED = 3

Points = Callable[[Spec], Sequence[Point]]


def fix_versions(evaluator: Evaluator, points_for: Points, asked: Spec, *, torch: bool) -> Spec:
    """The Python, and torch if `torch` is set, that serve both ends of the range: cached ones if possible."""
    points = points_for(asked)
    spec, allowed = choose_python(points_for, asked), _allowed(points, asked)
    ends = _ends(points_for, spec)
    versions = [Version(lock.pins["torch"]) for lock in ends if "torch" in lock.pins]
    if "torch" in asked.pins or not versions:
        return spec
    if torch and (chosen := _with_one_torch(evaluator, points_for, _candidates(spec, versions, allowed))):
        tell(f"Holding torch=={chosen.pins['torch']} on Python {chosen.python}. --with torch==VERSION chooses another.")
        return chosen
    if min(versions) != max(versions):
        size, builds = gigabytes(str(max(versions))), len(points).bit_length() + 2
        tell(
            f"torch goes from {min(versions)} to {max(versions)} here. Each build takes up to {size} GB of disk, and "
            f"the search may need {min(builds, len(points))}. The cache evicts old ones at its limit."
        )
    return spec


def choose_python(points_for: Points, asked: Spec) -> Spec:
    """One that serves both ends, and for which their torch is cached if there is such a one."""
    specs = (replace(asked, python=python) for python in _allowed(points_for(asked), asked))
    serving = ((spec, ends) for spec in specs if (ends := _ends(points_for, spec)))
    first, ends = next(serving, (asked, []))
    torch = {lock.pins.get("torch") for lock in ends}
    cached = [python for version, python in sorted(cached_torch_builds()) if {version} == torch]
    others = (replace(asked, python=python) for python in _allowed(points_for(asked), asked) if python in cached)
    return next((spec for spec in others if _ends(points_for, spec)), first)


def _allowed(points: Sequence[Point], asked: Spec) -> list[str]:
    return [asked.python] if asked.python else _pythons(asked, asked.date or points[-1].date)


def _pythons(spec: Spec, date: datetime.date | None) -> list[str]:
    wanted = [need for need in spec.requires if need.name == "python"]
    allowed = [python for python in pythons_for(date) if not unmet(wanted, {"python": last_patch(python)})]
    allowed = allowed or [python for python in pythons_for(date) if not unmet(wanted, {"python": python})]
    if not allowed:
        raise BadInput(f"The target asks for {' and '.join(map(str, wanted))}. Name one with --python-version.")
    return allowed


def _ends(points_for: Points, spec: Spec) -> list[Lock]:
    points = points_for(spec)
    try:
        return [points[0].resolve(), points[-1].resolve()]
    except Impossible:
        return []


def _candidates(spec: Spec, natural: list[Version], pythons: list[str]) -> Iterator[tuple[Spec, bool]]:
    """Each with whether it is cached. Those of the range's own time come first, then newer, then older ones."""

    def with_torch(version: object, python: str | None) -> Spec:
        others = (need for need in spec.packages if need.name != "torch")
        return replace(spec, packages=(*others, Requirement(f"torch=={version}")), python=python)

    wanted = [need.specifier for need in spec.packages if need.name == "torch"]
    builds = sorted((Version(version), python) for version, python in cached_torch_builds() if python in pythons)
    builds = [build for build in builds if all(build[0] in specifier for specifier in wanted)]
    within = [build for build in reversed(builds) if min(natural) <= build[0] <= max(natural)]
    newer = [build for build in builds if build[0] > max(natural)]
    older = [build for build in reversed(builds) if build[0] < min(natural)]
    yield from ((with_torch(*build), True) for build in (*within, *newer, *older))
    yield from ((with_torch(version, spec.python), False) for version in sorted(set(natural), reverse=True))


def _with_one_torch(evaluator: Evaluator, points_for: Points, candidates: Iterator[tuple[Spec, bool]]) -> Spec | None:
    """Resolving is not enough: libraries do not declare which torch they can import with."""
    fallback, tried = None, 0
    for spec, cached in candidates:
        if (cached and tried >= _BUILDS_TRIED) or (fallback and not cached) or not _ends(points_for, spec):
            continue
        tried += 1
        ends = evaluator.test_ends(points_for(spec))
        if any(end.key is None for end in ends):
            tell(f"torch=={spec.pins['torch']} does not serve both ends.")
            if not cached:
                return spec  # The ends' own torch does no better, so the fault lies elsewhere.
        elif not any(end.fails_to_import for end in ends):
            return spec
        else:
            # The failure to import may be the very change that is sought.
            fallback = fallback or spec
    return fallback
