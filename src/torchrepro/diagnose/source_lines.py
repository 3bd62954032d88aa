"""Read the user's own code at a place that the observer noted."""

import linecache
from pathlib import Path


def split_place(place: str) -> tuple[str, int]:
    file, _, line = place.rpartition(":")
    return file, int(line) if line.isdigit() else 0


def read_source(file: str) -> str:
    """Empty if it is gone, or was never a file."""
    return "".join(linecache.getlines(file))


def code_at(place: str) -> str:
    return linecache.getline(*split_place(place)).strip()


def as_typed(file: str) -> str:
    """Relative, if it lies in the current folder."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
