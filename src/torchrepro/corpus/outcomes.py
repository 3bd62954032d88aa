"""What happened when a variant ran."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

_UNSTABLE = re.compile(
    r"""
      (?: \b\w+:/ | <scratch> | (?<![\w.~>/-]) (?: ~ | \.\.? )? )   # a full path, but not the name of a data file
      (?: / (?! (?!tmp) [a-z_-]+ \. (?: json | ya?ml | bin | pth? | ckpt | safetensors ) \b ) [\w.@+~%:-]+ )+ /?
    | (?<![\w./-]) [\w./-]+ \. (?: py | cpp | cc | cu | h ) \b (?: "? (?: :\d+ )+ )?      # a source file, with its line
    | \b line \s \d+ | \b pid \W+ (?: s\W+ )? \d+ | \b 0x [0-9a-f.]+ | (?<=") (?: :\d+ )+
    | (?<!\d) (?: \d{4} [-/] \d\d [-/] \d\d | \d{8} [-_T] \d{6} ) (?!\d)                  # a date
    | \b (?: Mon | Tue | Wed | Thu | Fri | Sat | Sun ) ,? \s (?: \w{3} \s+ \d+ | \d+ \s \w{3} )
    | (?<!\d) \d+ (?: :\d\d ){1,2} (?: [.,]\d+ )? (?!\d) | \b 1\d{9} \b                   # a time, or Unix time
    | \b [0-9a-f]{8} (?: -[0-9a-f]{4} ){3} -[0-9a-f]{12} | \b [0-9a-f]{16,}               # an id
    | (?<![\w.]) v? \d+ (?: (?: \.\d+ )+ | (?= e[+-]\d ) )                                # a measurement, or a version
      (?: e[+-]?\d+ | \.? (?: a | b | rc | dev | post ) \d+ | \+ [\w.]+ )*
    """,
    re.VERBOSE | re.IGNORECASE,
)


DifferenceKind = Literal[
    "parameters", "initial_weights", "data", "mode", "randomness", "loss", "gradient", "optimizer", "update", "steps",
    "outcome",
]  # fmt: skip
"""Where two runs of one training part, in the order of a step."""


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


class Kind(StrEnum):
    OK = "ok"
    RAISES = "raises"
    WRONG = "wrong"
    HANGS = "hangs"
    CRASHES = "crashes"
    SKIPPED = "skipped"
    ERROR = "error"

    @property
    def is_judged(self) -> bool:
        return self not in (Kind.SKIPPED, Kind.ERROR)


@dataclass(frozen=True)
class Outcome:
    kind: Kind
    message: str = ""
    """For `raises`, starts with the exception's type; for `wrong`, with the name of the check."""
    warnings: tuple[str, ...] = ()
    rank: int | None = None
    detail: str = ""
    """The traceback and the end of the output: for people, never for comparison."""
    on_import: bool = False
    """It failed while importing a library."""
    killed: bool = False
    """It ended by SIGKILL, which may have come from outside."""

    def __str__(self) -> str:
        return f"{self.kind} {self.message}".strip()

    @property
    def name(self) -> str:
        """The exception's type, or the failed check."""
        return self.message.partition(":")[0]

    @property
    def signature(self) -> str:
        """Equal for two outcomes that are the same: the kind, and the failed check or the error's stable words."""
        if self.kind in (Kind.WRONG, Kind.HANGS):
            return f"{self.kind} {self.name if self.kind == Kind.WRONG else ''}".strip()
        return f"{self.kind} {_UNSTABLE.sub('#', self.message)}".strip()
