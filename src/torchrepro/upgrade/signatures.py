"""Whether a call fits a signature."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self


class Call(NamedTuple):
    positional: int
    keywords: tuple[str, ...] = ()
    unpacks: bool = False
    """It also passes *args or **kwargs, so it may give more than is written."""

    @classmethod
    def parse(cls, shape: str) -> Self:
        count, *keywords = shape.split()
        return cls(int(count), tuple(keywords))


@dataclass(frozen=True)
class Signature:
    parameters: tuple[str, ...]
    """As a `Fact` has them, without self."""

    def __str__(self) -> str:
        shown = (each + "..." * each.endswith("=") for each in self.parameters if not each.startswith("~"))
        return f"({', '.join(shown)})"

    @property
    def names(self) -> list[str]:
        return [each.strip("~=") for each in self.parameters if not each.startswith("*")]

    @property
    def positional(self) -> list[str]:
        end = next((at for at, each in enumerate(self.parameters) if each[0] in "*~"), len(self.parameters))
        return list(self.parameters[:end])

    @property
    def fewest(self) -> int:
        return sum(not each.endswith("=") for each in self.positional)

    @property
    def most(self) -> float:
        return (
            math.inf
            if any(each[0] == "*" and each[1:2].strip("*") for each in self.parameters)
            else len(self.positional)
        )

    @property
    def takes_any_keyword(self) -> bool:
        return any(each.startswith("**") for each in self.parameters)

    def missing(self, call: Call) -> list[str]:
        required = [each for each in self.parameters if each[0] not in "*~" and not each.endswith("=")]
        given = {*self.positional[: call.positional], *call.keywords}
        return [] if call.unpacks else [name for name in required if name not in given]

    def fits(self, call: Call) -> bool:
        knows_keywords = self.takes_any_keyword or set(call.keywords) <= set(self.names)
        return knows_keywords and call.positional <= self.most and not self.missing(call)
