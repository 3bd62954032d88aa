"""A variant and all that descends from it, as Linux shows them or, on another system, as the host does."""

from __future__ import annotations

import contextlib
import os
import signal
import socket

from . import processes, protocol
from .processes import Process


class Family:
    """Through /proc. The supervisor has adopted the orphans, so none escapes."""

    def look(self) -> list[Process]:
        return processes.descendants()

    def wants_to_run(self, process: Process) -> bool:
        return processes.wants_to_run(process)

    def take_more_memory(self, family: list[Process], limit: float) -> bool:
        return processes.take_more_memory(family, limit)

    def any_left(self) -> bool:
        return processes.reap()

    def kill(self) -> None:
        processes.kill_descendants()


class FamilySeenByHost(Family):
    """The host has psutil, which cannot be installed beside the libraries under test."""

    def __init__(self, host: socket.socket, pid: int) -> None:
        self._host, self._pid = host, pid
        self._last: list[Process] = []

    def look(self) -> list[Process]:
        answer = None
        with contextlib.suppress(OSError):
            self._host.sendall(protocol.encode({"look_at": self._pid}))
            answer = protocol.receive(self._host)
        if answer is None:
            raise SystemExit("The host has gone.")
        self._last = [Process(*facts) for facts in answer["family"]]
        return self._last

    def wants_to_run(self, process: Process) -> bool:
        return process.state == "R"

    def take_more_memory(self, family: list[Process], limit: float) -> bool:
        return sum(process.resident_bytes for process in family) > limit

    def any_left(self) -> bool:
        return any(process.state != "Z" for process in self.look())

    def kill(self) -> None:
        with contextlib.suppress(SystemExit):
            self.look()
        with contextlib.suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)
        for process in self._last:
            with contextlib.suppress(OSError):
                if process.state != "Z":
                    os.kill(process.pid, signal.SIGKILL)
        processes.reap()
