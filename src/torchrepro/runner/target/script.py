"""Run a user's own script as `python script.py` would, and say how it ended."""

from __future__ import annotations

import linecache
import os
import re
import sys
import traceback
import types
from tempfile import gettempdir
from typing import Any

from . import protocol
from .event_log import EventLog
from .turn import Turn

CANNOT_BE_TESTED = 125
"""As for `git bisect run`."""


def attempt(request: protocol.Message, events: EventLog) -> protocol.Message:
    path, text = request["script"], request["text"]
    os.chdir(request["folder"])
    sys.argv[:], sys.path[0] = [path], os.path.dirname(os.path.realpath(path))
    # Not runpy: the host has already decoded the file, which may be UTF-16.
    main = types.ModuleType("__main__")
    main.__file__ = path
    sys.modules["_torchrepro_start"], sys.modules["__main__"] = sys.modules["__main__"], main
    linecache.cache[path] = (len(text), None, text.splitlines(True), path)
    _note_opened_files(events)
    try:
        code = compile(text, path, "exec", dont_inherit=True)
        if "turn" in request:
            Turn(request).wait_after_imports(vars(main))
        exec(code, vars(main))
    except SystemExit as stop:
        return of_exit(stop.code)
    except BaseException as error:
        account = {"kind": "raises", "message": describe(error), "traceback": traceback.format_exc()}
        return {**account, "on_import": happened_on_import(error)}
    return of_exit(0)


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return f"{type(error).__name__}: <exception str() failed>"


def _note_opened_files(events: EventLog) -> None:
    """So that the host can tell later whether the outcome still holds. Python 3.7 has no way to see them."""
    not_its_own = tuple(f"{folder}/" for folder in (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev", gettempdir()))
    seen: set[tuple[str, bool]] = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            path = re.sub(r"__pycache__/(\w+)\.[^/]*\.pyc$", r"\1.py", path)  # Python reads it in place of the source.
            writes = bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
            if not path.startswith(not_its_own) and (path, writes) not in seen:
                seen.add((path, writes))
                events.write({"opened": [path, "written" if writes else protocol.file_state(path)]})

    getattr(sys, "addaudithook", id)(hook)


def of_exit(code: object) -> protocol.Message:
    if code is None or (isinstance(code, int) and code % 256 == 0):
        return {"kind": "ok", "message": ""}
    if code == CANNOT_BE_TESTED:
        return {"kind": "error", "message": f"the script exited with {CANNOT_BE_TESTED}"}
    return {"kind": "raises", "message": f"SystemExit: {int(code) if isinstance(code, int) else code}"}


def happened_on_import(error: BaseException | None) -> bool:
    """Libraries that do not fit together fail as they import, with any type of error, and may wrap it in another."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, ImportError) or any(
            c.co_name == "<module>" and _is_library_module(c.co_filename) for c in codes
        ):
            return True
        error = error.__cause__
    return False


def _is_library_module(path: str) -> bool:
    """Not one that `python -m` runs as a program."""
    is_program = path == getattr(sys.modules["__main__"], "__file__", None)
    return ("/site-packages/" in path or "/dist-packages/" in path) and not is_program
