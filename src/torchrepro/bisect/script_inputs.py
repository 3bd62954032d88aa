"""Tell whether anything that a script may read has changed since its outcomes were remembered."""

import contextlib
import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil

from torchrepro.environments.cache_folders import cache_folder, cache_root
from torchrepro.errors import CouldNotRun
from torchrepro.runner.target.protocol import file_state
from torchrepro.system.files import write_text

_MOST_FILES = 100_000
_OF_THE_TERMINAL = re.compile(r"_|SHLVL|OLDPWD|COLUMNS|LINES|WINDOWID|DISPLAY|(TERM|SSH_|TMUX|XDG_SESSION|VSCODE_).*")


class ScriptInputs:
    """The variables, the files below the script's folder and the current one, and any other file that it opened.

    The files are noted when a search ends, so what the script itself wrote is no change.
    """

    def __init__(self, script: Path) -> None:
        self._folders = sorted({str(script.resolve().parent), os.getcwd()})
        variables = sorted(item for item in os.environ.items() if not _OF_THE_TERMINAL.fullmatch(item[0]))
        self._note = cache_folder("outcomes") / digest(str(script), os.getcwd(), repr(variables))
        now = self._files()
        # An edit during the search must not be taken for the script's own output.
        self._read = {path: state for path, state in (now or {}).items() if path.endswith(".py")}
        self.version = uuid.uuid4().hex
        """Stays the same from one search to the next for as long as the inputs do."""
        with contextlib.suppress(OSError, ValueError):
            version, then = json.loads(self._note.read_bytes())
            if now is not None and now.keys() <= then.keys() and all(file_state(p) == s for p, s in then.items()):
                self.version, self._read = version, {p: s for p, s in then.items() if p not in now} | self._read
        self.save()

    def note_opened(self, opened: list[list[str]]) -> None:
        for path, state in opened:
            if state == "written" or path not in self._read:
                self._read[path] = state

    def save(self) -> None:
        read = {path: file_state(path) if state == "written" else state for path, state in self._read.items()}
        with contextlib.suppress(CouldNotRun):  # Then nothing is reused.
            write_text(self._note, json.dumps([self.version, (self._files() or {}) | read]))

    def _files(self) -> dict[str, str] | None:
        """None where there are too many to look at."""
        our_output = {each.path for each in psutil.Process().open_files() if each.fd in (1, 2)}
        paths = list(islice(_walk(self._folders), _MOST_FILES))
        return None if len(paths) == _MOST_FILES else {p: file_state(p) for p in paths if p not in our_output}


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:32]


def _walk(tops: list[str]) -> Iterator[str]:
    seen = {os.path.realpath(cache_root())}
    for folder, folders, files in (entry for top in tops for entry in os.walk(top, followlinks=True)):
        real = os.path.realpath(folder)
        if real in seen or "pyvenv.cfg" in files or os.path.basename(folder) in (".git", "__pycache__"):
            folders.clear()
        else:
            seen.add(real)
            yield from (os.path.join(folder, name) for name in files)
