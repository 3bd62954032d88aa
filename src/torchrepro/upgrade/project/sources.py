"""Find a project's scripts and notebooks, and parse them."""

import ast
import json
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from torchrepro.errors import BadInput
from torchrepro.system.files import read_text

_NOTEBOOK_LIMIT = 256 * 2**20
_NOT_OWN = ("site-packages", "dist-packages", "node_modules", "__pycache__")
_MAGIC = re.compile(r"([ \t]*)(?:(?:[\w, ]+= *)?[!?%]|[\w.]+\?+$|(?:cd|ls|pip|conda|cat|mkdir|rm|cp|mv|env|run) )")
_CELL_MAGIC_FOR_PYTHON = r"\s*%%(time|timeit|capture|prun)\b"


class Position(NamedTuple):
    line: int
    """In the file, as an editor or GitHub counts."""
    cell: int | None = None
    line_in_cell: int | None = None


@dataclass
class Source:
    path: Path
    lines: list[str]
    tree: ast.Module
    positions: list[Position] = field(default_factory=list)
    """For a notebook, of each of its lines of code."""

    def position(self, line: int) -> Position:
        return self.positions[line - 1] if self.positions else Position(line)


def read_sources(paths: Sequence[Path], problems: list[str]) -> Iterator[Source]:
    """Whatever cannot be read is named in `problems`."""
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path}: there is no such file or folder.")
    files = {os.path.realpath(file): file for path in reversed(paths) for file in _files(path, problems)}
    for file in sorted(files.values()):
        try:
            yield _notebook(file, problems) if file.suffix.lower() == ".ipynb" else _script(file)
        except BadInput as error:
            problems.append(str(error))


def _files(path: Path, problems: list[str]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    walk = os.walk(path, onerror=lambda error: problems.append(f"{error.filename}: cannot be read: {error.strerror}."))
    for folder, folders, names in walk if path.is_dir() else ():
        folders[:] = [name for name in folders if _is_own(Path(folder, name))]
        links = (Path(folder, name) for name in folders if os.path.islink(Path(folder, name)))
        problems += [f"{link}: is a link to a folder. Name it to have it read." for link in links]
        found = (Path(folder, name) for name in names if name.lower().endswith((".py", ".ipynb")) and name[0] != ".")
        yield from filter(os.path.isfile, found)


def _is_own(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return not (folder.name.startswith(".") or folder.name in _NOT_OWN or is_environment)


def _script(path: Path) -> Source:
    code = read_text(path)
    return Source(path, code.split("\n"), _parse(str(path), code))


def _parse(name: str, code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        python, cause = "{}.{}".format(*sys.version_info), str(error).replace("<unknown>, ", "")
        raise BadInput(f"{name}: does not parse as Python {python}: {cause}.") from None


def _notebook(path: Path, problems: list[str]) -> Source:
    text = read_text(path, _NOTEBOOK_LIMIT)
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadInput(f"{path}: is cut short, or is no notebook of format 4.") from None
    source = Source(path, [], ast.Module([], []))
    starts = list(_lines_of_sources(text))
    for number, (kind, code) in enumerate(cells, start=1):
        code = code.replace("\r\n", "\n")
        if kind != "code" or (code.lstrip().startswith("%%") and not re.match(_CELL_MAGIC_FOR_PYTHON, code)):
            continue
        try:
            tree = _parse_cell(f"{path}, cell {number}", code)
        except BadInput as error:
            problems.append(str(error))
            continue
        source.tree.body += ast.increment_lineno(tree, len(source.lines)).body
        first, step = starts[number - 1] if len(starts) == len(cells) else (1, 0)
        source.lines += (lines := code.split("\n"))
        source.positions += [Position(first + step * at, number, at + 1) for at in range(len(lines))]
    return source


def _parse_cell(name: str, code: str) -> ast.Module:
    """Only a line that Python refuses is taken for one of IPython's, since `%` or `!=` may also continue another."""
    lines = textwrap.dedent(re.sub(r"(?m)^([ \t]*)%time +", r"\1", code)).split("\n")
    while True:
        try:
            return _parse(name, "\n".join(lines))
        except BadInput as error:
            at = (getattr(error.__context__, "lineno", 0) or 0) - 1
            if not (0 <= at < len(lines) and (magic := _MAGIC.match(lines[at]))):
                raise
        while lines[at].endswith("\\") and at + 1 < len(lines):
            lines[at], at = "", at + 1
        lines[at] = f"{magic[1]}pass"


def _lines_of_sources(text: str) -> Iterator[tuple[int, int]]:
    """The line of the file at which each cell's code starts, and 1 if each line of code has a line of its own."""
    line, counted = 1, 0
    for found in re.finditer(r'(?<!\\)"source": ?(\[\n)?', text):
        line, counted = line + text.count("\n", counted, found.end()), found.end()
        yield line, int(bool(found[1]))
