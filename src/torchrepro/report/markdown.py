"""Keep text from users and libraries as text in Markdown."""

import re
from collections.abc import Iterable
from itertools import accumulate

from torchrepro.system.console import one_line, printable


def code(text: str, *, in_table: bool = False) -> str:
    """A code span. Inside one, GitHub obeys no HTML, link, mention or issue number."""
    text = one_line(printable(text))
    fence = "`" * (_longest_ticks(text) + 1)
    span = f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"
    # A table is cut into cells before any span is read, and a backslash there would undo the escape.
    return re.sub(r"\\(?=\\*\|)", "\u29f5", span).replace("|", r"\|") if in_table else span


def text(words: str) -> str:
    """A sentence that may hold anybody's words, also for a table. Each word that is not plain becomes a code span."""
    plain = r"[(]?(?:[A-Za-z][a-z']*|[-+]?[\d.]*\d(?:e[-+]\d+)?%?|->)[).,:;]*"
    pairs = ((word.rstrip(".,:;") or word, word) for word in printable(words).split())
    return " ".join(w if re.fullmatch(plain, w) else code(bare, in_table=True) + w[len(bare) :] for bare, w in pairs)


def block(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def within(limit: int, parts: Iterable[str], separator: str, rest: str) -> str:
    """As many parts as fit into that many bytes, and then `rest` in place of the others."""
    parts = list(parts)
    count = sum(size <= limit for size in accumulate(len((part + separator).encode()) for part in parts))
    return separator.join(parts[:count] + [rest] * (count < len(parts))) + "\n"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
