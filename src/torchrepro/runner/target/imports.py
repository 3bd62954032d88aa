"""Keep what the server imported for one case from helping another.

After `import torch.utils.checkpoint`, a bare `import torch` is enough to use that submodule. A fork would inherit this,
and pass where a new interpreter raises. So the server takes such submodules off their packages, and a variant gets
each back only when one of its own imports would have loaded it.
"""

from __future__ import annotations

import builtins
import gc
import importlib
import sys
from collections import defaultdict
from functools import reduce
from itertools import compress
from operator import or_
from typing import Any, Callable

_MANY_OBJECTS = 10_000
_bootstrap: Any = sys.modules["importlib._bootstrap"]
_import, _find_and_load = builtins.__import__, _bootstrap._find_and_load
_asks_for: dict[str, set[str]] = defaultdict(set)
"""The modules that each one imported while it was loading."""
_late: set[str] = set()
"""Submodules that were loaded after their package was."""
_hidden: list[tuple[dict[str, Any], str, object]] = []
"""Each is a package's namespace, a name there, and the submodule that was taken from it."""
_reaches: dict[str, int] = defaultdict(int)
"""The hidden submodules that importing each module loads, as bits. A search in each variant would cost 40 ms."""
_loading: list[str] = []
listeners: list[Callable[[set[str]], None]] = []
"""Each is told of the modules that a variant asks for."""


def preload(name: str) -> None:
    """In the server."""
    _reveal(2 ** len(_hidden) - 1)
    _hidden.clear()
    _on_each_import(lambda names: _asks_for[_loading[-1] if _loading else ""].update(names))
    try:
        importlib.import_module(name)
    finally:
        builtins.__import__, _bootstrap._find_and_load = _import, _find_and_load


def hide_late_submodules() -> None:
    """In the server, once it has imported."""
    _reaches.clear()
    packages: list[str] = []
    for name in _late:
        package, _, attribute = name.rpartition(".")
        namespace = getattr(sys.modules.get(package), "__dict__", {})
        if name in sys.modules and namespace.get(attribute) is sys.modules[name]:
            _reaches[name] = 1 << len(_hidden)
            _hidden.append((namespace, attribute, namespace.pop(attribute)))
            packages.append(package)
    before = None
    while before != _reaches:  # Imports have cycles.
        before = dict(_reaches)
        for name in reversed(list(_asks_for)):
            _reaches[name] = reduce(or_, map(_reaches.__getitem__, _asks_for[name]), _reaches[name])
    # Where importing a package loads its submodule anyway, each variant would only spend time on getting it back.
    needless = sum(_reaches[package] & 1 << bit for bit, package in enumerate(packages))
    _reveal(needless)
    for name in _reaches:
        _reaches[name] &= ~needless


def reveal_on_import() -> None:
    """In a variant."""
    revealed = 0

    def follow(names: set[str]) -> None:
        nonlocal revealed
        new = reduce(or_, (_reaches.get(name, 0) for name in names)) & ~revealed
        if new:
            revealed |= new
            _reveal(new)
        for listener in listeners:
            listener(names)

    if _hidden or listeners:
        _on_each_import(follow)


def pause_collection_in(libraries: list[str]) -> None:
    """In a new interpreter, which would spend a third of its imports on looking for garbage among the new modules."""
    plain = _bootstrap._find_and_load

    def find_and_load(name: str, importer: Any) -> Any:
        if name in sys.modules or name.partition(".")[0] not in libraries or not gc.isenabled():
            return plain(name, importer)
        gc.collect(1)  # The garbage so far would otherwise grow old with the modules.
        gc.disable()
        _bootstrap._find_and_load = plain
        try:
            return plain(name, importer)
        finally:
            _bootstrap._find_and_load = find_and_load
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                # This moves them to the oldest generation, where they would arrive after two scans.
                gc.freeze()
                gc.unfreeze()
            gc.enable()

    if sys.version_info >= (3, 8):  # warnings skips a frame of this name, and so still names the importer.
        find_and_load.__code__ = find_and_load.__code__.replace(co_filename="<torchrepro's importlib._bootstrap>")
    _bootstrap._find_and_load = find_and_load


def graph() -> dict[str, tuple[str, list[str]]]:
    """The file of each module that the server has loaded, and the modules that it imported."""
    files = {name: getattr(sys.modules.get(name), "__dict__", {}).get("__file__") for name in _asks_for if name}
    return {name: (file if isinstance(file, str) else "", list(_asks_for[name])) for name, file in files.items()}


def _reveal(bits: int) -> None:
    for namespace, attribute, module in compress(_hidden, map(int, reversed(f"{bits:b}"))):
        namespace.setdefault(attribute, module)


def _on_each_import(note: Callable[[set[str]], None]) -> None:
    """An import statement reaches `_find_and_load` only for a new module, and `import_module` always does."""

    def statement(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        module = _import(name, globals, locals, fromlist, level)
        name = getattr(module, "__name__", name) if level else name
        wanted = getattr(module, "__all__", ()) if fromlist and "*" in fromlist else fromlist or ()
        note({name, *(f"{name}.{each}" for each in wanted if f"{name}.{each}" in sys.modules)})
        return module

    def find_and_load(name: str, importer: Any) -> Any:
        note({name})
        if name in sys.modules:
            return _find_and_load(name, importer)
        package = name.rpartition(".")[0]
        _asks_for[name].add(package or name)
        _loading.append(name)
        try:
            return _find_and_load(name, importer)
        finally:
            _loading.pop()
            if package and package not in _loading:
                _late.add(name)

    builtins.__import__, _bootstrap._find_and_load = statement, find_and_load
