"""Find the user's own line, and other code of interest, among the callers."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Iterator

from .facts import Facts, Moment

_OURS = os.path.normpath(os.path.join(__file__, "..", "..", ".."))
_NOT_THE_USERS = (_OURS + os.sep, os.path.dirname(os.__file__) + os.sep, "<frozen")


def is_users(file: str) -> bool:
    return "-packages/" not in file and not os.path.normpath(file).startswith(_NOT_THE_USERS)


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def users_place() -> str:
    frame = next((each for each in _callers() if is_users(each.f_code.co_filename)), None)
    return f"{os.path.abspath(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else ""


def now(facts: Facts, *names: str) -> Moment:
    return Moment(len(facts.steps), users_place(), list(names))


def is_called_from(file_ending: str) -> bool:
    return any(frame.f_code.co_filename.endswith(file_ending) for frame in _callers())


def is_called_by_user() -> bool:
    """Directly, and not through a library."""
    files = (frame.f_code.co_filename for frame in _callers())
    return is_users(next(file for file in files if not os.path.normpath(file).startswith(_OURS + os.sep)))
