"""Temporary folders that outlive a killed run only until the next one."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from torchrepro.errors import MachineFault

_PREFIX = "torchrepro-"
_LOCK, _MARK = ".lock", ".was-locked"
_LEAST_FREE = 50 * 2**20
"""Several times what any case writes."""


@contextlib.contextmanager
def scratch_folder(place: str | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=place, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        _remove_abandoned(beside=folder)
        if trouble := lack_of_room(folder):
            raise MachineFault(f"Nothing can run: {trouble}. Free some space, or move TMPDIR.")
        with FileLock(folder / _LOCK):
            (folder / _MARK).touch()
            yield folder


def scratch_folders() -> list[Path]:
    """Those that any run is using in the usual place."""
    return [mark.parent for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_MARK}")]


def lack_of_room(folder: Path) -> str | None:
    full = shutil.disk_usage(folder).free < _LEAST_FREE
    return f"the disk of {folder.parent} is full (under {_LEAST_FREE // 2**20} MB free)" if full else None


def _remove_abandoned(beside: Path) -> None:
    """The system drops a lock when its holder dies, however it dies."""
    for folder in beside.parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):  # A lock that is held raises TimeoutError.
            if folder.lstat().st_uid == beside.stat().st_uid and (folder / _MARK).exists():
                with FileLock(folder / _LOCK, blocking=False):
                    shutil.rmtree(folder, ignore_errors=True)
