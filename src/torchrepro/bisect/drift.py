"""Judge a command by a number that it prints."""

import math
import re

from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.errors import BadInput
from torchrepro.system.console import printable, shortened


class Drift:
    def __init__(self, pattern: str, tolerance: str) -> None:
        """`tolerance` is absolute, or with a `%` a share of the value."""
        try:
            self._pattern = re.compile(pattern, re.MULTILINE)
        except re.error as error:
            raise BadInput(f"--pattern: {pattern!r} is no regular expression: {error}.") from None
        if self._pattern.groups != 1:
            raise BadInput("--pattern needs one group, in parentheses, around the number: 'loss: ([-+.e0-9]+)'.")
        amount = _number(tolerance.strip().removesuffix("%"))
        if amount is None or not 0 <= amount < math.inf:
            raise BadInput(f"--tolerance: {tolerance!r} is neither a distance, as 0.01, nor a share, as 2%.")
        self._tolerance = {"rel_tol": amount / 100} if "%" in tolerance else {"rel_tol": 0, "abs_tol": amount}
        self._seen: list[float] = []

    def outcome(self, output: str) -> Outcome:
        found = self._pattern.findall(printable(output.replace("\r", "\n")))
        if not found:
            return Outcome(Kind.ERROR, f"nothing in its output matches --pattern. It ends: {output.strip()[-200:]}")
        number = _number(found[-1])
        if number is None:
            return Outcome(Kind.ERROR, f"--pattern picked {shortened(found[-1], 60)!r}, which is no number")
        return Outcome(Kind.OK, repr(number))

    def key(self, outcome: Outcome) -> str:
        """The first value seen that is within the tolerance. The ends come first."""
        value = float(outcome.message)
        self._seen.append(value)
        return repr(next((each for each in self._seen if math.isclose(each, value, **self._tolerance)), value))


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
