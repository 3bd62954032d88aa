"""What `torchrepro upgrade` found, as its JSON has it."""

from typing import Literal

from torchrepro.corpus.case_file import CaseKind
from torchrepro.system.documents import Document, Record
from torchrepro.upgrade.uses import UseKind

Effect = Literal["turns_silent", "starts_failing", "fix_stops", "fixed"]


class Break(Record):
    file: str
    line: int
    cell: int | None = None
    line_in_cell: int | None = None
    code: str
    kind: UseKind
    name: str
    package: str
    removed_in: str
    problem: str
    replacement: str | None = None


class Forecast(Record):
    case: str
    """The id of a case or of a law."""
    effect: Effect
    title: str
    kind: CaseKind | Literal["law"] | None
    variants: list[str]
    """The variants of a case, or the subjects of a law."""
    touched: bool
    touched_by: list[str]
    """The project's words that point to it."""


class Summary(Document):
    breaks: list[Break]
    cases: list[Forecast]
    old: str
    new: str
    versions: dict[str, tuple[str, str]]
    """Of the libraries that move."""
    files: int
    lines: int
    not_read: list[str]
    remarks: list[str]
    judged: bool
    """False if no file could be read, or no library that the project is built on could be checked."""
    compare: str
    """The command that measures the rest."""
