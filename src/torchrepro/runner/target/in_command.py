"""What every Python process of a user's command does first. The host's side is `runner/commands.py`."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import os
import sys
import traceback
from functools import partial
from types import TracebackType
from typing import Any

from . import file_log, import_hook, protocol, script

_PACKAGE = os.path.normpath(os.path.join(__file__, "..", "..", "..", "__init__.py"))


def enter(folder: str) -> None:
    try:
        with open(os.path.join(folder, protocol.COMMAND_SETTINGS), encoding="utf-8") as file:
            settings = json.load(file)
    except OSError:  # Something has kept our variables for longer than the run.
        return
    note = partial(_note, os.path.join(folder, protocol.COMMAND_NOTES))
    note({"prefix": sys.prefix, "executable": sys.executable})
    # Last, as an editable install would be, so that it hides no library.
    sys.path.extend(settings["project"])
    sys.excepthook = partial(_note_error, note, sys.excepthook)
    if settings["files"]:
        file_log.start(note, **settings["files"])
    if settings["observer"]:
        # Under another name, since the user may have a torchrepro of their own installed.
        package = importlib.util.spec_from_file_location("_torchrepro_observer", _PACKAGE)
        assert package is not None
        sys.modules[package.name] = importlib.util.module_from_spec(package)
        start = importlib.import_module(f"{package.name}.{settings['observer']['package']}.start")
        start.start(settings["observer"], import_hook.after_import)


def _note(path: str, entry: protocol.Message) -> None:
    with contextlib.suppress(OSError), open(path, "ab", buffering=0) as notes:
        notes.write(protocol.encode(entry))


def _note_error(
    note: Any, previous: Any, kind: type[BaseException], error: BaseException, frames: TracebackType | None
) -> None:
    account = {
        "kind": "raises",
        "message": script.describe(error),
        "traceback": "".join(traceback.format_exception(kind, error, frames)),
        "on_import": script.happened_on_import(error),
        "rank": int(os.environ["RANK"]) if os.environ.get("RANK", "").isdigit() else None,
    }
    note({"error": account, "pid": os.getpid()})
    previous(kind, error, frames)
