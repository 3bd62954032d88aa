"""Compare installed versions with what a case file names."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from torchrepro.corpus.libraries import follows_torch, library_named

Versions = Mapping[str, str]
"""Library to version. `lightning` is whichever of its two distributions is in use; `python` is there too."""


def library(need: Requirement) -> str:
    return library_named(need.name)


def unmet(needs: Iterable[Requirement], versions: Versions) -> str | None:
    """Why the versions do not satisfy the needs, or None if they do. Only release numbers count."""
    for need in needs:
        version = versions.get(library(need))
        if version is None:
            return f"{need.name} is not installed"
        parsed = _parse(version)
        if need.specifier and not (parsed and need.specifier.contains(parsed.base_version)):
            return f"needs {need}, found {version}"
    return None


def readings(versions: Versions, libraries: Iterable[str]) -> Iterator[Versions]:
    """The versions as they are, then with each pre-release read as the moment before its release.

    2.0.0.dev0 may or may not hold a change that shipped in 2.0.0.
    """
    choices = []
    for name in sorted(set(libraries) & set(versions)):
        parsed = _parse(versions[name])
        if parsed and parsed.is_prerelease and any(parsed.release):
            choices.append([(name, versions[name]), (name, _just_before(parsed))])
    for choice in product(*choices):
        yield {**versions, **dict(choice)}


def version_changes(before: Versions, after: Versions) -> dict[str, tuple[str | None, str | None]]:
    """By name, and without the packages that only follow torch."""
    names = sorted(
        name for name in {*before, *after} if before.get(name) != after.get(name) and not follows_torch(name)
    )
    return {name: (before.get(name), after.get(name)) for name in names}


def in_order(version: str) -> Version:
    """A key to sort by. Whatever is no version comes first."""
    return _parse(version) or Version("0")


def _just_before(version: Version) -> str:
    numbers = list(version.release)
    while numbers[-1] == 0:
        numbers.pop()
    return ".".join(map(str, [*numbers[:-1], numbers[-1] - 1, 10**9]))


def _parse(version: str) -> Version | None:
    try:
        return Version(version)
    except InvalidVersion:
        return None
