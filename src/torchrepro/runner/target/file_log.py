"""Note which files a command changes in its folder, with a copy of each, so that the host can put them back.

It sees what goes through Python, from 3.8 on. What a shell or compiled code writes shows only if a later run reads it.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import hashlib
import os
import shutil
import sys
import threading
from typing import Any, Callable

from . import protocol
from .import_hook import after_import

_CHANGED_ARGUMENTS: dict[str, list[tuple[int, int | None]]] = {
    # For each audit event, the positions of a path and of the descriptor of its folder.
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rmdir": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.symlink": [(1, 2)],
    "os.link": [(1, 3)],
    "os.truncate": [(0, None)],
    "shutil.rmtree": [(0, None)],
}
_COMPILED_WRITERS = {
    # These raise no audit event. For each module: the function, and the position and name of its path.
    "torch.serialization": ("_open_zipfile_writer", 0, "name_or_buffer"),
    "safetensors.torch": ("save_file", 1, "filename"),
}


class NoCopy(Exception):
    """It is no OSError, which the command might pass over."""


def start(note: Callable[[protocol.Message], None], **settings: Any) -> None:
    log = FileLog(note, **settings)
    getattr(sys, "addaudithook", id)(log.on_event)
    for module, writer in _COMPILED_WRITERS.items():
        after_import(module, functools.partial(_watch_writer, log, *writer))


def _watch_writer(log: FileLog, name: str, position: int, keyword: str, module: Any) -> None:
    if not hasattr(module, name):
        return
    original = getattr(module, name)

    @functools.wraps(original)
    def write(*args: Any, **kwargs: Any) -> Any:
        path = args[position] if len(args) > position else kwargs.get(keyword)
        log.on_event("open", (path, "w", os.O_WRONLY))
        log.on_event("os.remove", (path, None))  # It may also replace a link, and not write through it.
        return original(*args, **kwargs)

    setattr(module, name, write)


class FileLog:
    def __init__(
        self, note: Callable[[protocol.Message], None], folder: str, copies: str, ignored: list[str], earlier: list[int]
    ) -> None:
        """`earlier` is the time, from and to, in which the earlier runs of this command took place."""
        self._note, self._folder, self._copies, self._earlier = note, os.path.join(folder, ""), copies, earlier
        prefixes = map(os.path.realpath, (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev", *ignored))
        self._ignored = tuple(f"{prefix}/" for prefix in prefixes if not self._folder.startswith(f"{prefix}/"))
        self._ignored += (os.path.join(os.path.dirname(copies), ""),)
        self._busy_threads: set[int] = set()

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (event != "open" and event not in _CHANGED_ARGUMENTS) or isinstance(arguments[0], int):
            return
        thread = threading.get_ident()
        if thread in self._busy_threads:
            return
        self._busy_threads.add(thread)
        try:
            with contextlib.suppress(OSError, ValueError, TypeError):  # The command's own call will meet the same.
                self._look(event, arguments)
        finally:
            self._busy_threads.discard(thread)

    def _look(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if not self._matters(path):
                return
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._keep_if_ours(os.path.realpath(path))
            elif os.path.isfile(path) and self._earlier[0] <= os.stat(path).st_mtime_ns < self._earlier[1]:
                self._note({"carried_over": path})
            return
        paths = [_path_in(arguments, *place) for place in _CHANGED_ARGUMENTS[event]]
        if event == "os.rename" and self._is_ours(paths[1]) and self._matters(paths[0]):
            self._keep(paths[0])  # Wherever it was: it will be removed from where it goes.
        if event != "os.mkdir" or not os.path.lexists(paths[0]):
            for path in paths:
                self._keep_if_ours(os.path.realpath(path) if event == "os.truncate" else path)

    def _matters(self, path: str) -> bool:
        return not (path.startswith(self._ignored) or "/__pycache__" in path or "/.git/" in path)

    def _is_ours(self, path: str) -> bool:
        return path.startswith(self._folder) and self._matters(path)

    def _keep_if_ours(self, path: str) -> None:
        if self._is_ours(path):
            self._keep(path)

    def _keep(self, path: str) -> None:
        """The first process to touch a path claims it, and the others wait, so that the copy is of the old file."""
        with open(os.path.join(self._copies, "lock"), "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # A folder that is claimed will be put back, or removed, as a whole.
            if any(os.path.exists(self._claim(each)) for each in _with_parents(path)) or _is_special(path):
                return
            copy = os.path.join(self._claim(path), "copy") if os.path.lexists(path) else None
            try:
                os.mkdir(self._claim(path))
                if copy:
                    _copy(path, copy)
            except OSError as error:
                shutil.rmtree(self._claim(path), ignore_errors=True)
                self._note({"no_copy": f"{path}: {error}"})
                raise NoCopy(f"torchrepro could not keep a copy of {path}") from error
            self._note({"changed": [path, copy]})

    def _claim(self, path: str) -> str:
        return os.path.join(self._copies, hashlib.sha256(os.fsencode(path)).hexdigest())


def _path_in(arguments: tuple[Any, ...], position: int, descriptor: int | None) -> str:
    """Absolute, with the links of its folder followed, and not its own."""
    path = os.fsdecode(arguments[position])
    if descriptor is not None and arguments[descriptor] not in (None, -1):
        path = os.path.join(_opened_as(arguments[descriptor]), path)
    parent, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(parent), name)


def _opened_as(descriptor: int) -> str:
    if sys.platform == "darwin":
        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0])
    return f"/proc/self/fd/{descriptor}"


def _with_parents(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(2, len(parts) + 1)]


def _is_special(path: str) -> bool:
    """A pipe, a socket or a device holds nothing that could be lost."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path) or os.path.islink(path))


def _copy(path: str, copy: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.copytree(path, copy, symlinks=True, copy_function=_copy)
    elif not _is_special(path):
        shutil.copy2(path, copy, follow_symlinks=False)
