"""Give each function of a file a fingerprint of its bytecode, which comments and moved lines do not change."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections import Counter
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from inspect import CO_OPTIMIZED, CO_VARARGS, CO_VARKEYWORDS
from pathlib import Path
from types import CodeType

from . import protocol

OUTLINE = "outline"
"""All that an import runs or sees: a module without the bodies of its functions."""
WHOLE = "whole"
_READ = 2**20
"""Of a larger file, the start and the size count. That of a compiled library has the id of its build."""


def attempt(request: protocol.Message) -> protocol.Message:
    answers = [_answer(file, request["since"] or float("inf")) for file in request["fingerprints"]]
    return {"kind": "ok", "message": "", "fingerprints": answers}


def _answer(file: str, since: float) -> tuple[str, dict[str, str]]:
    """A name that ends in a slash stands for a package's files that are not Python. What is in doubt has no pieces."""
    name = _name_of(Path(file)) if os.path.isabs(file) else file
    top, _, rest = name.partition("/")
    places = [Path(name)] if os.path.isabs(name) else [place / rest for place in _places(top)]
    with contextlib.suppress(OSError, ImportError, SyntaxError, ValueError, EOFError):
        if name.endswith("/"):
            paths = sorted(_other_files(places))
        else:
            paths = [place for place in places if name and place.is_file()][:1]
        if any(path.stat().st_mtime > since for path in paths):
            return name, {}
        if name.endswith(".py") and paths:
            return name, _pieces(paths[0])
        return name, {WHOLE: _digest([_of_file(path) for path in paths])} if places else {}
    return name, {}


def _name_of(path: Path) -> str:
    """The standard library goes with the version of Python, and what a variant wrote with that variant."""
    is_standard = Path(sysconfig.get_path("stdlib")) in path.parents and "-packages/" not in str(path)
    if is_standard or path.parent == Path(__file__).parent or not path.is_file():
        return ""
    top = next((each for each in (*reversed(path.parents), path) if each in _places(each.name)), None)
    if top:
        return str(path.relative_to(top.parent))
    return "" if Path(sys.path[0]).parent in path.parents else str(path)


@lru_cache(maxsize=None)
def _places(top: str) -> list[Path]:
    """Where an import finds that top-level package or module."""
    module = top[: -len(".py")] if top.endswith(".py") else top
    with contextlib.suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(module) if module.isidentifier() else None
        if spec:
            return [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""] if place]
    return []


def _other_files(folders: list[Path]) -> list[Path]:
    walked = (each for folder in folders for each in os.walk(folder) if "__pycache__" not in each[0])
    return [Path(folder, name) for folder, _, names in walked for name in names if not name.endswith(".py")]


def _of_file(path: Path) -> tuple[str, int, str]:
    with path.open("rb") as file:
        return path.name, path.stat().st_size, hashlib.sha256(file.read(_READ)).hexdigest()


def _pieces(path: Path) -> dict[str, str]:
    """A function is found by its name and line, and its fingerprint covers its place among the others."""
    pieces: dict[str, str] = {}

    def describe(code: CodeType, place: str) -> object:
        counts: Counter[str] = Counter()
        constants = []
        for each in code.co_consts:
            if isinstance(each, CodeType):
                counts[each.co_name] += 1
                constants.append(nested(each, f"{place}.{each.co_name}{counts[each.co_name]}"))
            elif each != code.co_firstlineno or "__firstlineno__" not in code.co_names:
                constants.append(sorted(map(repr, each)) if isinstance(each, frozenset) else each)
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        return place, code.co_code, getattr(code, "co_exceptiontable", b""), names, constants

    def nested(code: CodeType, place: str) -> object:
        """What the code around it has of it."""
        if not code.co_flags & CO_OPTIMIZED:
            return describe(code, place)
        position = f"{code.co_name}|{code.co_firstlineno}"
        pieces[position] = _digest((describe(code, place), pieces.get(position)))
        counts = code.co_argcount, code.co_kwonlyargcount, code.co_flags & CO_VARARGS, code.co_flags & CO_VARKEYWORDS
        arguments = code.co_varnames[: sum(counts[:2]) + sum(map(bool, counts[2:]))]
        # Decorators read docstrings. From Python 3.14, a function without one may have any text in its place.
        docstring = [each for each in code.co_consts[:1] if isinstance(each, str) and code.co_name.isidentifier()]
        return place, code.co_flags, counts, getattr(code, "co_posonlyargcount", 0), arguments, docstring

    code = SourceFileLoader("", str(path)).get_code("")
    assert code is not None
    pieces[OUTLINE] = _digest(describe(code, ""))
    return {**pieces, WHOLE: _digest(list(pieces.values()))}


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
