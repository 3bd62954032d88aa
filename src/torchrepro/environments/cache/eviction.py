"""Keep the cache, uv's share included, under its limit by removing what was least recently used."""

import contextlib
import math
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from torchrepro.environments.cache.contents import MANIFEST, last_used
from torchrepro.environments.cache_folders import PARTS, cache_folder, cache_root, our_entries, use_lock
from torchrepro.errors import BadInput
from torchrepro.system.console import tell
from torchrepro.system.files import write_text

GIGABYTE = 2**30
_DEFAULT_LIMIT = "40"
_SLACK = 0.1
"""The share of the limit that is freed beyond the need, so that the next builds do not measure again."""
_LEAST_GROWTH = 50 * 2**20
"""Of any new environment: its folders, and the bytecode still to be written."""


def limit() -> float:
    text = os.environ.get("TORCHREPRO_CACHE_LIMIT") or _DEFAULT_LIMIT
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])i?b?)?", text.strip(), re.IGNORECASE)
    if match is None:
        raise BadInput(f"TORCHREPRO_CACHE_LIMIT: {text!r} is not a size. Write it as 40GB or 500MB.")
    return float(match[1]) * float(1024 ** (1 + "kmgt".index((match[2] or "g").lower())))


def measure() -> int:
    """Bytes on disk, with each hard-linked file counted once."""
    parts = [path for name in PARTS if (path := cache_root() / name).exists()]
    answer = subprocess.run(["du", "-skc", "--", *parts], capture_output=True) if parts else None
    size = int(answer.stdout.splitlines()[-1].split()[0]) * 1024 if answer else 0
    write_text(_ledger(), f"{size}\n")
    return size


def note_growth(size: int) -> None:
    """Measuring can take a minute, so add up estimates, and measure only when their sum passes the limit."""
    with contextlib.suppress(OSError), _ledger().open("a") as ledger:  # On a full disk, uv's error says more.
        ledger.write(f"{max(size, _LEAST_GROWTH)}\n")


def make_room(needed: float = 0) -> None:
    allowed = limit() - needed
    if _estimate() <= allowed:
        return
    with FileLock(cache_folder("locks") / "eviction"):
        goal = allowed - limit() * _SLACK
        # Another run may have made room while we waited.
        if _estimate() <= allowed or (size := measure()) <= goal:
            return
        tell(f"The cache is near its limit of {limit() / GIGABYTE:g} GB: removing what was least recently used.")
        size -= _drop_unused_downloads()
        for folder in _least_recently_used():
            if size <= goal:
                break
            size -= (_remove(folder) or 0) + _drop_unused_downloads()
        write_text(_ledger(), f"{size}\n")


def clear() -> int:
    """Remove everything that no run is using, and return how many environments had to stay."""
    busy = sum(_remove(folder) is None for folder in _least_recently_used())
    with _alone("uv") as alone:
        for name in () if busy or not alone else PARTS:
            for path in our_entries(name) if name not in ("locks", "environments") else ():
                if path.is_dir():
                    shutil.rmtree(path, ignore_errors=True)
                else:
                    path.unlink(missing_ok=True)
    _drop_unused_downloads()
    drop_unfinished()
    return busy


def drop_unfinished() -> None:
    """The builds and downloads that killed runs left."""
    for folder in our_entries("environments"):
        if not (folder / MANIFEST).exists():
            _remove(folder)
    with _alone("uv") as alone:
        for rest in cache_folder("uv").glob(".tmp*") if alone else ():
            shutil.rmtree(rest, ignore_errors=True)


def _ledger() -> Path:
    return cache_folder("locks") / "size"


def _estimate() -> float:
    try:
        return sum(map(int, _ledger().read_text().split()))
    except (OSError, ValueError):
        return math.inf


def _least_recently_used() -> list[Path]:
    return sorted(our_entries("environments"), key=last_used)


def _remove(folder: Path) -> int | None:
    """The bytes freed, or None if a run is using it."""
    with _alone(folder.name) as alone:
        if not alone:
            return None
        (folder / MANIFEST).unlink(missing_ok=True)
        return _delete(folder)


def _drop_unused_downloads() -> int:
    """uv can forget only all versions of a package, so remove its unpacked wheels that no environment links to."""
    freed = 0
    with _alone("uv") as alone:
        for metadata in list(cache_folder("uv").glob("archive-v*/*/*.dist-info/METADATA")) if alone else ():
            if metadata.exists() and metadata.stat().st_nlink == 1:
                # Renamed first: uv notices a missing folder, and would trust a half-removed one.
                wheel = metadata.parents[1]
                freed += _delete(wheel.rename(cache_folder("uv") / f".tmp-{wheel.name}"))
        # From 0.14, uv also keeps a link to each file under the hash of its content.
        for file in cache_folder("uv").glob("files-v*/*/*") if alone else ():
            if (facts := file.lstat()).st_nlink == 1:
                file.unlink()
                freed += facts.st_blocks * 512
    return freed


def _delete(folder: Path) -> int:
    """The bytes freed. A file with another link frees none."""
    blocks = 0
    for parent, _, files in os.walk(folder):
        with contextlib.suppress(OSError):
            blocks += os.lstat(parent).st_blocks
            facts = (os.lstat(f"{parent}/{name}") for name in files)
            blocks += sum(each.st_blocks for each in facts if each.st_nlink == 1)
    shutil.rmtree(folder, ignore_errors=True)
    return blocks * 512


@contextlib.contextmanager
def _alone(name: str) -> Iterator[bool]:
    with contextlib.closing(use_lock(name)) as lock:
        try:
            lock.acquire_write(blocking=False)
        except Timeout:
            yield False
        else:
            yield True
