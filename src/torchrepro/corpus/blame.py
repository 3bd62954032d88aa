"""Which library a case is about, and the release at which it began."""

from typing import NamedTuple

from packaging.version import Version

from torchrepro.corpus.case_file import Change
from torchrepro.corpus.cases import Case, libraries_of
from torchrepro.corpus.libraries import LIBRARIES
from torchrepro.corpus.versions import library

_MOST_SPECIFIC_FIRST = (
    "trl",
    "lightning",
    "peft",
    "torchmetrics",
    "torchdata",
    "transformers",
    "datasets",
    "accelerate",
)


class Bound(NamedTuple):
    """A release at which a change stops or starts to apply."""

    library: str
    version: Version
    operator: str


def bounds(change: Change, *operators: str) -> list[Bound]:
    return [
        Bound(library(need), Version(clause.version.removesuffix(".*")), clause.operator)
        for need in change.when or ()
        for clause in sorted(need.specifier, key=str)
        if clause.operator in operators
    ]


def at_fault(case: Case) -> list[str]:
    """Those whose release brought the failure or, failing that, ended it. Otherwise, the one of its report."""
    passing = [change for change in case.variants["broken"].changes if change.ok]
    for operators in (("<", "<="), (">=", ">", "==")):
        if names := {bound.library for change in passing for bound in bounds(change, *operators)} - {"python"}:
            return sorted(names)
    needed, address = libraries_of([case.broken]), (case.file.source.url or "").lower()
    reported = [each.name for each in LIBRARIES if f"github.com/{each.repository.lower()}/" in address]
    return [name for name in (*reported, *_MOST_SPECIFIC_FIRST, "torch", *needed) if name in needed][:1]


def first_bad(case: Case, name: str) -> str | None:
    """In words, such as "peft 0.10.0". None if no release of that library is known to pass before the failure."""
    passing = (change for change in case.variants["broken"].changes if change.ok)
    ends = [(bound, change) for change in passing for bound in bounds(change, "<", "<=") if bound.library == name]
    if not ends:
        return None
    bound, change = max(ends, key=lambda pair: pair[0].version)
    latest = [clause.version for need in change.possibly if library(need) == name for clause in need.specifier]
    if bound.operator == "<" and not latest:
        return f"{name} {bound.version}"
    return f"one after {name} {bound.version}" + (f", up to {max(latest, key=Version)}" if latest else "")
