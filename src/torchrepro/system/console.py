"""Progress and notices. They go to standard error, which leaves standard output to results."""

import re
from collections.abc import Sequence
from functools import cache

from rich.console import Console

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text from a user or a library, with nothing left in it that a terminal would obey or XML would refuse."""
    return _CONTROLS.sub("\ufffd", _COLOUR_CODES.sub("", text))


def plain_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup into text, and wraps no line that somebody may want to copy."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


@cache
def notices() -> Console:
    return plain_console(stderr=True)


def tell(text: str) -> None:
    notices().print(printable(text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, limit: int) -> str:
    return text[:limit] + "..." * (len(text) > limit)


def first_few(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
