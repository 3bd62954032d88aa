"""Let each run of a command start from the folder as it was before the first."""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from torchrepro.environments.cache_folders import cache_root
from torchrepro.runner.target.protocol import Message
from torchrepro.system.console import first_few
from torchrepro.system.tempdirs import scratch_folders

_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")


class WrittenFiles:
    def __init__(self) -> None:
        self._first_start: int | None = None
        self.undone: set[str] = set()
        """What any run created, changed or removed, relative to the folder."""

    def settings(self, scratch: Path) -> Message:
        """For the target's `file_log`. Downloads and compiled kernels are there to be used again."""
        now = time.time_ns()
        self._first_start = self._first_start or now
        (scratch / "copies").mkdir()
        ours = scratch_folders()
        caches = [user_cache_path(), cache_root(), *ours, *filter(None, map(os.environ.get, _CACHE_VARIABLES))]
        return {
            "folder": os.path.realpath(os.getcwd()),
            "copies": str(scratch / "copies"),
            "ignored": list(map(str, caches)),
            "earlier": [self._first_start, now],
        }

    def put_back(self, changes: list[tuple[str, str | None]]) -> None:
        """Each is a path, and its copy if it was there before. A file that was touched before its folder comes last."""
        for name, copy in reversed(changes):
            path = Path(name)
            if copy or os.path.lexists(path):
                self.undone.add(os.path.relpath(path))
            if copy and path.is_file() and not path.is_symlink() and not os.path.islink(copy) and os.path.isfile(copy):
                shutil.copy2(copy, path)  # In place, which keeps its owner and its other links.
                continue
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif os.path.lexists(path):
                path.unlink()
            if copy:
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(copy, path)

    @property
    def remark(self) -> str | None:
        tops = sorted(name for name in self.undone if not self.undone.intersection(map(str, Path(name).parents)))
        names = first_few(tops)
        return f"What the command wrote here was undone after each run: {names}." if tops else None


def carried_over_message(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - 1} more" * (len(paths) > 1)
    return (
        f"The command read {paths[0]}{more}, which an earlier run of it had written, so it may have resumed from "
        "there. Have it write to a temporary folder, or remove that file as it starts. If that is only a cache, which "
        "is now filled, try again."
    )
