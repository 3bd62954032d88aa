"""The trace file, which says what code each cell executed, and the cells that a later change can reach."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

import torchrepro
from torchrepro.corpus.cases import Cell
from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.libraries import BY_DISTRIBUTION
from torchrepro.corpus.versions import version_changes
from torchrepro.results.runs import RunInfo
from torchrepro.runner.settings import Settings
from torchrepro.runner.tracing import Executed, fingerprints
from torchrepro.runner.workspace import Workspace
from torchrepro.system.console import first_few
from torchrepro.system.documents import Document, read_document

_SIZE_LIMIT = 256 * 2**20


class Trace(Document):
    environment: RunInfo
    setup: str
    """A digest of torchrepro's own code, and of the options that may change an outcome."""
    cells: dict[str, tuple[Annotated[int, Field(ge=0, lt=10**7)], str]]
    """The number of the process that ran each, and a digest of what was expected of it."""
    files: dict[str, dict[str, NonNegativeInt]]
    """For the fingerprint of each piece of code, the place in `sets` of the processes that executed it."""
    sets: list[Annotated[str, Field(pattern="^[0-9a-f]+$")]]
    """Each is a hexadecimal number, with one bit for each process."""

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True) + "\n"


def trace_of(workspace: Workspace, executed: Executed, cells: Iterable[Cell | LawCell], settings: Settings) -> Trace:
    """`cells` are those whose outcome was no surprise. Any other will run again, whatever changes."""
    places: dict[int, int] = {}
    files = {
        file: {fingerprint: places.setdefault(processes, len(places)) for fingerprint, processes in pieces.items()}
        for file, pieces in executed.by_file(workspace).items()
    }
    return Trace(
        environment=RunInfo.of(workspace.environment),
        setup=_setup(settings),
        cells={c.id: (executed.processes[c.id], _expected(c)) for c in cells if c.id in executed.processes},
        files=files,
        sets=[f"{processes:x}" for processes in places],
    )


def read_trace(path: Path) -> Trace:
    return read_document(path, Trace, "trace", _SIZE_LIMIT)


@dataclass(frozen=True)
class Changes:
    """Since a trace was written."""

    description: str
    cells: Mapping[str, tuple[int, str]]
    """Those of the trace, or none if a change may reach any cell."""
    reached: int = 0

    def can_reach(self, cell: Cell | LawCell) -> bool:
        process, expected = self.cells.get(cell.id, (None, None))
        return process is None or bool(self.reached >> process & 1) or expected != _expected(cell)


def changes_since(trace: Trace, workspace: Workspace, settings: Settings) -> Changes:
    then, now = trace.environment, RunInfo.of(workspace.environment)
    moved = version_changes(*({"python": each.python, **each.packages} for each in (then, now)))
    # Libraries ask which packages are there, and load some that they never import.
    if others := [name for name, versions in moved.items() if name not in BY_DISTRIBUTION or not all(versions)]:
        return Changes(f"Every cell runs, because these differ from the trace: {first_few(others)}.", {})
    if (trace.setup, then.lightning) != (_setup(settings), now.lightning):
        return Changes("Every cell runs, because the trace is from another torchrepro, or had other options.", {})
    upgraded = {f"{name.replace('-', '_')}/" for name in moved}
    current = fingerprints(workspace, list(trace.files))
    sets = dict(enumerate(int(each, 16) for each in trace.sets))
    reached = {}
    for file, pieces in trace.files.items():
        intact = set() if file in upgraded else set(current[file].pieces.values())
        if lost := [sets.get(place, -1) for fingerprint, place in pieces.items() if fingerprint not in intact]:
            reached[file] = reduce(or_, lost)
    changed = (
        f"Executed code has changed in {first_few(sorted(reached))}." if reached else "No executed code has changed."
    )
    return Changes(changed, trace.cells, reduce(or_, reached.values(), 0))


def _expected(cell: Cell | LawCell) -> str:
    if isinstance(cell, Cell):
        return _digest(repr(cell.case.file))
    return _digest(repr((cell.exceptions, cell.law.file.refusals, cell.needs, cell.runs_alone)))


def _setup(settings: Settings) -> str:
    return _digest(f"{settings.isolation} {settings.device} {list(map(float, astuple(settings.limits)))} {_own_code()}")


@cache
def _own_code() -> str:
    paths = (
        sorted(Path(torchrepro.__file__).parent.glob(f"{part}/**/*.py")) for part in ("corpus", "runner", "matrix")
    )
    return "".join(path.read_text(encoding="utf-8") for part in paths for path in part)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
