"""What the files of a law and of a defect may hold. docs/laws.md describes them for authors."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from torchrepro.corpus.case_file import Address, Expectation, Needs, Text
from torchrepro.system.toml import Table

_CAUSES = ("defect", "case", "by_design", "untraced")


class LawException(Expectation):
    """Another outcome for some subjects, with its cause. Where only `possibly` holds, nobody has looked."""

    subjects: Annotated[tuple[Text, ...], Field(min_length=1)]
    when: Needs = ()
    possibly: Needs = ()
    defect: Text | None = None
    case: Text | None = None
    by_design: Text | None = None
    untraced: Text | None = None
    url: Address | None = None
    why: Text | None = None

    def covers(self, subject: str) -> bool:
        return any(fnmatchcase(subject, pattern) for pattern in self.subjects)

    @model_validator(mode="after")
    def _has_one_cause(self) -> Self:
        causes = [name for name in _CAUSES if getattr(self, name)]
        if not self.stated:
            raise ValueError("states no outcome. Add ok, raises, wrong, hangs or crashes.")
        if self.ok and causes:
            raise ValueError(f"says that the law holds, so it can have no {causes[0]}.")
        if not self.ok and len(causes) != 1:
            raise ValueError(f"must have exactly one of {', '.join(_CAUSES)}.")
        if self.by_design and not self.url:
            raise ValueError("by_design needs a url, where the library says so.")
        return self


class LawAdditions(Table):
    """What a team may add to one of the built-in laws."""

    refusals: tuple[Annotated[str, Field(pattern=r"^\w+:\s*\S")], ...] = ()
    """The errors by which a library says that it cannot do this. They make a skip."""
    exceptions: tuple[LawException, ...] = ()


class LawFile(LawAdditions):
    title: Text
    subjects: Annotated[tuple[Text, ...], Field(min_length=1)]
    """Their kinds."""
    example: Text
    requires: Needs = ()
    ranks: Literal[1, 2] = 1
    alone: StrictBool = False
    unaffected_by: tuple[Text, ...] = ()
    """The vacuous subjects that still leave this law something to check."""


class DefectFile(Table):
    title: Text
    library: Text
    file: Text
    function: Text
    cause: Text
    first_bad: Text | None = None
    oldest_seen: Text | None = None
    fixed_in: Text | None = None
    upstream: Address | None = None
    arguable: Text | None = None
    """Why a maintainer might not call it a bug. Such a one is listed apart, and is not counted."""
    fails_with: Annotated[str, Field(pattern=r"^\w+:\s*\S")] | None = None
    """How its reproducer ends."""

    @model_validator(mode="after")
    def _says_since_when(self) -> Self:
        if bool(self.first_bad) == bool(self.oldest_seen):
            raise ValueError("must have first_bad, if the release before it was tried, or else oldest_seen.")
        return self
