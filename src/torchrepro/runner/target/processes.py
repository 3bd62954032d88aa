"""See and end everything that descends from this process, through Linux's /proc."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import time
from typing import NamedTuple

_PR_SET_CHILD_SUBREAPER = 36


class Process(NamedTuple):
    pid: int
    parent: int
    state: str
    cpu_seconds: float
    resident_bytes: int


def adopt_orphans() -> None:
    """Stay the ancestor of every descendant, even of a daemon that forks twice and starts a new session."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_when_closed(pipe: int) -> None:
    """Have the kernel kill this process group once nobody holds the other end of that pipe."""
    import fcntl  # Windows has none, and its host imports this module.

    fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def prefer_for_oom_kill() -> None:
    """When memory runs out, the kernel should take this process, and not the server or another program."""
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")


def kills_for_memory() -> int:
    """How often the kernel has killed any process on this machine for lack of memory."""
    with contextlib.suppress(OSError), open("/proc/vmstat") as counts:
        return sum(int(line.split()[1]) for line in counts if line.startswith("oom_kill "))
    return 0


def descendants() -> list[Process]:
    everyone = _read("/proc")
    found = [process for process in everyone if process.parent == os.getpid()]
    for ancestor in found:
        found.extend(process for process in everyone if process.parent == ancestor.pid)
    return found


def wants_to_run(process: Process) -> bool:
    """Whether any thread is running, queueing for a core or waiting for the disk."""
    return any(thread.state in "RD" for thread in _read(f"/proc/{process.pid}/task"))


def take_more_memory(family: list[Process], limit: float) -> bool:
    # Resident sizes cost nothing to read, but count a page once for each fork that shares it.
    return sum(process.resident_bytes for process in family) > limit and sum(map(share_of_memory, family)) > limit


def share_of_memory(process: Process) -> int:
    with contextlib.suppress(OSError), open(f"/proc/{process.pid}/smaps_rollup") as sizes:
        return sum(int(line.split()[1]) * 1024 for line in sizes if line.startswith("Pss:"))
    return 0


def reap() -> bool:
    """Collect the children that have ended, and say whether any are left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def kill_descendants() -> None:
    while reap():
        for process in descendants():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        time.sleep(0.005)


def _read(folder: str) -> list[Process]:
    found, ticks, page = [], os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
    with contextlib.suppress(OSError):
        for name in filter(str.isdigit, os.listdir(folder)):
            # Any of them may end while we look.
            with contextlib.suppress(OSError, IndexError), open(f"{folder}/{name}/stat", "rb") as stat:
                fields = stat.read().rpartition(b")")[2].split()
                own_and_reaped = sum(map(int, fields[11:15])) / ticks
                found.append(
                    Process(int(name), int(fields[1]), fields[0].decode(), own_and_reaped, int(fields[21]) * page)
                )
    return found
