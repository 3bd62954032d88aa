"""How long each process of a run takes, roughly. It is in the repository, so that all machines balance alike."""

import json
from collections.abc import Mapping
from pathlib import Path

from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.system.documents import Document, read_document
from torchrepro.system.outputs import write_output_file

_USUAL = 0.15
_LEAST_LISTED = 0.3
_DRIFT = 1.5
"""An entry stays until it is off by this factor, so that a new record changes few lines."""


class _File(Document):
    seconds: dict[str, float]


class Durations:
    """By the id of a cell or, for the laws that share a process, by their subject."""

    def __init__(self, corpus: Corpus) -> None:
        self._path = _path(corpus.root)
        self._seconds = _read(_path(BUILT_IN)) | _read(self._path)

    def __getitem__(self, name: str) -> float:
        return max(self._seconds.get(name, 0), _USUAL)

    def record(self, measured: Mapping[str, float]) -> None:
        moved = {name: seconds for name, seconds in measured.items() if not 1 / _DRIFT < seconds / self[name] < _DRIFT}
        kept = {name: round(s, 1) for name, s in sorted((_read(self._path) | moved).items()) if s >= _LEAST_LISTED}
        if kept or self._path.exists():
            write_output_file(self._path, json.dumps({"schema": 1, "seconds": kept}, indent=1) + "\n")


def _path(root: Path) -> Path:
    return root / "ci" / "durations.json"


def _read(path: Path) -> dict[str, float]:
    return read_document(path, _File, "durations").seconds if path.exists() else {}
