"""Tell a supervisor about the processes of its variant, on a system that has no /proc."""

import contextlib
import os

import psutil

from torchrepro.runner.target.processes import Process

_AWAKE = 0.015
"""CPU seconds between two looks. macOS calls nearly every process running, so only its work can tell."""


class ProcessTable:
    def __init__(self) -> None:
        self._seen: dict[psutil.Process, Process] = {}

    def family_of(self, leader: int) -> list[Process]:
        """Its session, what descends from that, and whatever once did. Those that have ended keep their CPU time."""
        members = set(self._seen)
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if pid == leader or os.getsid(pid) == leader:
                    members.add(psutil.Process(pid))
        for member in list(members):
            with contextlib.suppress(psutil.Error):
                members.update(member.children(recursive=True))
        self._seen = {member: self._describe(member) for member in members}
        return list(self._seen.values())

    def _describe(self, member: psutil.Process) -> Process:
        before = self._seen[member].cpu_seconds if member in self._seen else 0
        with contextlib.suppress(psutil.Error):
            if member.is_running() and member.status() != psutil.STATUS_ZOMBIE:
                seconds = sum(member.cpu_times()[:2])
                state = "R" if seconds - before > _AWAKE else "S"
                return Process(member.pid, member.ppid(), state, seconds, member.memory_info().rss)
        return Process(member.pid, 0, "Z", before, 0)
