"""What every kind of range gives to the search."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from torchrepro.corpus.libraries import LIBRARIES
from torchrepro.corpus.requirements import unpinned
from torchrepro.corpus.spec import Spec
from torchrepro.corpus.versions import library, unmet
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.by_date import resolve_by_date
from torchrepro.environments.resolve.releases import releases


@dataclass(frozen=True)
class Point:
    """A release, a day, a commit, or an environment between two others."""

    label: str
    resolve: Callable[[], Lock] = field(compare=False)
    version: str = ""
    date: datetime.date | None = None
    yanked: bool = False


@dataclass(frozen=True)
class Range:
    points: Callable[[Spec], Sequence[Point]]
    """Oldest first, given what all of them are to have in common."""
    options: Mapping[str, object]
    """Those that name it on the command line."""
    package: str | None = None
    """The one whose releases these are."""
    checkout: Path | None = None
    """The one whose commits these are."""
    moves_everything: bool = False
    """All packages change along it, torch and a script's own pins too."""
    is_two_stacks: bool = False
    """It has only its ends, and the stacks between them are still to be found."""
    python: str | None = None
    """Where both ends are known to have had the same one."""
    unknown: frozenset[str] = frozenset()
    """Packages whose versions the user's files do not give. They cannot be blamed."""
    remarks: tuple[str, ...] = ()


def lock_at(spec: Spec, date: datetime.date | None, *own: Requirement) -> Lock:
    """`own` is what sets the point apart. It replaces a requirement of the same name, and keeps its extras."""
    needs = {str(canonicalize_name(need.name)): need for need in spec.packages}
    for need in own:
        name, merged = canonicalize_name(need.name), Requirement(str(need))
        merged.extras |= needs.get(name, need).extras
        needs[name] = merged
    for each in LIBRARIES:
        if each.name in needs and each.older_name and str(needs.get(each.older_name)) == each.older_name:
            del needs[each.older_name]  # It only stood in for whichever of the two.
    wanted = replace(spec, packages=tuple(needs.values()), date=spec.date or date)
    lock = resolve_by_date(wanted)
    if own and not spec.date:  # Otherwise the user asked for that very day.
        raised = tuple(_new_enough(need, lock) for need in wanted.packages)
        lock = lock if raised == wanted.packages else resolve_by_date(replace(wanted, packages=raised))
    # Only the user's own pins have to hold when other packages are moved from here.
    packages = tuple(need if need in spec.packages else unpinned(need) for need in lock.spec.packages)
    return replace(lock, spec=replace(lock.spec, packages=packages))


def _new_enough(need: Requirement, lock: Lock) -> Requirement:
    """A package that nobody chose, and that is too old for the case, is pinned to the first release that fits."""
    name = canonicalize_name(need.name)
    wanted = [each for each in lock.spec.requires if library(each) == library(need)]
    if need.specifier or need.url or not unmet(wanted, {library(need): lock.pins[name]}):
        return need
    offered = (each.version for each in releases(name) if not each.yanked and not each.version.is_prerelease)
    later = (version for version in offered if version > Version(lock.pins[name]))
    first = next((version for version in later if all(version in each.specifier for each in wanted)), None)
    return Requirement(f"{need}=={first}") if first else need
