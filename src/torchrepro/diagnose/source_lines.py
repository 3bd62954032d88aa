"""Read the user's own code at a place that the observer noted."""

import ast
import linecache
from pathlib import Path


def split_place(place: str) -> tuple[str, int]:
    file, _, line = place.rpartition(":")
    return file, int(line) if line.isdigit() else 0


def code_at(place: str) -> str:
    return linecache.getline(*split_place(place)).strip()


def as_typed(file: str) -> str:
    """Relative, if it lies in the current folder."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def is_never_stepped(place: str) -> bool:
    """That line puts what it builds into a variable, and its file neither steps it nor passes it on."""
    file, line = split_place(place)
    try:
        nodes = list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
    except (SyntaxError, ValueError, RecursionError):
        return False
    assignments = (each for each in nodes if isinstance(each, ast.Assign) and isinstance(each.value, ast.Call))
    targets = [
        target for each in assignments if each.lineno <= line <= (each.end_lineno or 0) for target in each.targets
    ]
    if len(targets) != 1 or not isinstance(targets[0], ast.Name):
        return False
    harmless = {id(each.value) for each in nodes if isinstance(each, ast.Attribute) and each.attr != "step"}
    uses = (each for each in nodes if isinstance(each, ast.Name) and each.id == targets[0].id)
    return all(isinstance(each.ctx, ast.Store) or id(each) in harmless for each in uses)
