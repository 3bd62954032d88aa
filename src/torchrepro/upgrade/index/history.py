"""The index of one distribution: each fact with the releases in which it holds.

Its file is JSON Lines, compressed. The first line lists the releases. Each other line is one module, and is parsed only
when that module is asked for.
"""

import json
import lzma
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from torchrepro.corpus.cases import BUILT_IN
from torchrepro.errors import CouldNotRun
from torchrepro.upgrade.index.facts import Fact, ModuleFacts

FOLDER = BUILT_IN / "ci" / "api"
_STILL = 10**6


class Span(NamedTuple):
    """From `start` up to, but without, `end`. Both are places in the list of releases."""

    start: int
    end: int
    fact: Fact


class History:
    def __init__(self, path: Path) -> None:
        try:
            head, *lines = lzma.decompress(path.read_bytes()).decode().splitlines() if path.exists() else ["[]"]
        except (lzma.LZMAError, EOFError) as error:
            raise CouldNotRun(f"{path}: the API index is damaged ({error}). Install torchrepro again.") from None
        self.releases: list[str] = json.loads(head)
        self._versions = list(map(Version, self.releases))
        self._lines = {line[2 : line.index('"', 2)]: line for line in lines}
        self._modules: dict[str, dict[str, list[Span]]] = {}

    def place_of(self, version: str) -> int:
        """That of the newest release which is no newer, or -1."""
        return bisect_right(self._versions, Version(Version(version).base_version)) - 1

    def fact(self, module: str, key: str, place: int) -> Fact | None:
        return next((span.fact for span in self.spans(module).get(key, ()) if span.start <= place < span.end), None)

    def spans(self, module: str) -> dict[str, list[Span]]:
        if module not in self._modules:
            rows = json.loads(self._lines[module])[1] if module in self._lines else {}
            self._modules[module] = {
                key: [Span(start, end or _STILL, Fact(kind, *map(tuple, rest))) for start, end, kind, *rest in spans]
                for key, spans in rows.items()
            }
        return self._modules[module]

    def modules(self) -> list[str]:
        return list(self._lines)

    def keys_named(self, name: str) -> Iterator[tuple[str, str]]:
        """Each module and key, in any release, that is this name or a member of that name."""
        pattern = re.compile(rf'"((?:\w+\.)?{re.escape(name)})":')
        for module, line in self._lines.items():
            yield from ((module, key) for key in (pattern.findall(line) if f'{name}":' in line else ()))


def path_of(distribution: str, folder: Path = FOLDER) -> Path:
    return folder / f"{distribution}.jsonl.xz"


@cache
def history_of(distribution: str) -> History:
    return History(path_of(distribution))


class HistoryWriter:
    """A history with room for more releases, which may lie between those that it has."""

    def __init__(self, known: History, more: list[str]) -> None:
        self.releases = sorted({*known.releases, *more}, key=Version)
        bits = [1 << self.releases.index(release) for release in known.releases]
        self._holds: dict[str, dict[tuple[str, Fact], int]] = {}
        """For each module, key and fact, a bit for each release in which it holds."""
        for module in known.modules():
            for key, spans in known.spans(module).items():
                for span in spans:
                    self._set(module, key, span.fact, sum(bits[span.start : span.end]))

    def add(self, release: str, modules: Mapping[str, ModuleFacts]) -> None:
        bit = 1 << self.releases.index(release)
        for module, facts in modules.items():
            for key, fact in facts.items():
                self._set(module, key, fact, bit)

    def to_bytes(self) -> bytes:
        lines = [self.releases, *([module, self._rows(module)] for module in sorted(self._holds))]
        text = "\n".join(json.dumps(line, separators=(",", ":")) for line in lines)
        return lzma.compress(text.encode())

    def _set(self, module: str, key: str, fact: Fact, bits: int) -> None:
        holds = self._holds.setdefault(module, {})
        holds[key, fact] = holds.get((key, fact), 0) | bits

    def _rows(self, module: str) -> dict[str, list[list[object]]]:
        rows: dict[str, list[list[object]]] = {}
        for (key, fact), bits in self._holds[module].items():
            fields = list(fact)
            while not fields[-1]:
                fields.pop()
            # An end of 0 says that it still holds, so that a new release changes few lines.
            runs = re.finditer("1+", f"{bits:b}"[::-1])
            rows.setdefault(key, []).extend([run.start(), run.end() % len(self.releases), *fields] for run in runs)
        return {key: sorted(rows[key], key=lambda row: str(row[0]).zfill(6)) for key in sorted(rows)}
