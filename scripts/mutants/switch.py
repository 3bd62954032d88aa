"""Runs in the environment under test. It says which mutant is on, and otherwise notes which are reached.

A forked process reads the choice anew, so one server that has imported the libraries serves every mutant.
"""

import builtins
import os
import sys
import tempfile
from types import FrameType

ACTIVE, REACHED = "active-mutant", "reached-mutants"
"""Files in the runner's workspace."""
_active = 0
_noted: set[tuple[int, str | None]] = set()


def install() -> None:
    _read_choice()
    os.register_at_fork(after_in_child=_read_choice)
    vars(builtins)["_is_mutant"] = _is_mutant


def _in_workspace(name: str) -> str:
    return os.path.join(os.path.dirname(os.environ.get("HF_HOME", "")), name)


def _read_choice() -> None:
    global _active
    _noted.clear()
    if os.path.exists(_in_workspace(ACTIVE)):
        with open(_in_workspace(ACTIVE)) as file:
            _active = int(file.read() or 0)


def _is_mutant(number: int) -> bool:
    # Each law of a process has a temporary folder of its own.
    if not _active and (number, tempfile.tempdir) not in _noted:
        _noted.add((number, tempfile.tempdir))
        frame: FrameType | None = sys._getframe()
        while frame and not (frame.f_code.co_name == "law" and frame.f_globals["__name__"].startswith("laws.")):
            frame = frame.f_back
        with open(_in_workspace(REACHED), "a") as file:
            file.write(f"{number} {frame.f_globals['__name__'] if frame else '*'}\n")
    return number == _active
