"""Notice how a process ends: by itself, in a crash, in a hang, or with too much memory."""

from __future__ import annotations

import os
import select
import signal
import socket
import time
from collections import deque

from . import protocol, script
from .event_log import EventLog
from .family import Family

LOOK_EVERY = 0.2
OUTPUT_KEPT = 8000
GRACE = 2.0
"""Seconds for which a finished variant's children may sleep before they count as left behind."""


class Watch:
    """A hang is told by what the processes do, not by the clock: on a loaded machine, slow is not stuck."""

    def __init__(self, connection: socket.socket, output: int, request: protocol.Message, family: Family) -> None:
        self._host, self._output, self._family = connection.fileno(), output, family
        self._idle_limit, self._cpu_limit = request["limits"]["idle"], request["limits"]["cpu"]
        self._memory_limit = request["limits"]["memory"]
        self._is_script = "script" in request or "command" in request
        self._awaited_turn = request.get("turn")
        self._open = [self._host, output]
        self._tail, self._printed, self._cpu = b"", 0, 0.0
        self._busy: deque[bool] = deque(maxlen=max(2, round(self._idle_limit / LOOK_EVERY)))
        self._next_look = time.monotonic() + LOOK_EVERY

    def until_end(self, pid: int, events: EventLog) -> protocol.Message:
        """What to report in place of the variant's own account, if anything."""
        while True:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                break
            stop = self._wait()
            if stop:
                return stop
        account = events.read()
        if self._is_script and os.WIFEXITED(status):
            # A script is judged as a shell would judge it: by its end, and not by its children.
            return {} if "kind" in account and not status else script.of_exit(os.WEXITSTATUS(status))
        if status or "kind" not in account:
            return {"kind": "crashes", "exit_status": status}
        self._busy = deque(maxlen=round(GRACE / LOOK_EVERY))
        while self._family.any_left():
            if self._wait():
                left = sum(process.state != "Z" for process in self._family.look())
                own = f"{account['kind']} {account['message']}".strip()
                return {"kind": "error", "message": f"left {left} process(es) behind, now killed; otherwise: {own}"}
        return {}

    def output(self) -> str:
        while self._output in self._open and select.select([self._output], [], [], 0)[0]:
            self._read_output()
        return self._tail.decode(errors="replace")

    def _wait(self) -> protocol.Message | None:
        """Wait a moment, and say why the variant must be stopped if it now must."""
        # The output closes as the variant exits; from then on the end is near, and worth polling for.
        ready = select.select(self._open, [], [], LOOK_EVERY if self._output in self._open else 0.005)[0]
        if self._host in ready:
            raise SystemExit("The host has gone.")
        if ready:
            self._read_output()
        if time.monotonic() < self._next_look:
            return None
        self._next_look = time.monotonic() + LOOK_EVERY
        family = self._family.look()
        if self._family.take_more_memory(family, self._memory_limit * 2**30):
            return {"kind": "crashes", "message": f"took more than {self._memory_limit:g} GB of memory"}
        cpu_before, self._cpu = self._cpu, sum(process.cpu_seconds for process in family)
        if self._cpu > self._cpu_limit:
            return {"kind": "hangs", "message": f"still computing after {self._cpu_limit:g} CPU seconds"}
        # One that waits for us to read its output, or works between our looks, is not asleep either.
        worked = self._cpu - cpu_before > LOOK_EVERY / 5 or self._printed > OUTPUT_KEPT
        self._busy.append(worked or any(map(self._family.wants_to_run, family)))
        self._printed = 0
        if self._awaited_turn:
            self._busy.clear()
            self._awaited_turn = None if os.path.exists(self._awaited_turn) else self._awaited_turn
        # A process that polls for something that never comes is awake now and then.
        if len(self._busy) == self._busy.maxlen and sum(self._busy) <= len(self._busy) / 5:
            return {"kind": "hangs", "message": f"asleep for {self._idle_limit:g} seconds"}
        return None

    def _read_output(self) -> None:
        data = os.read(self._output, 2**16)
        self._tail = (self._tail + data)[-OUTPUT_KEPT:]
        self._printed += len(data)
        if not data:
            self._open.remove(self._output)


def describe_exit(status: int) -> protocol.Message:
    if not os.WIFSIGNALED(status):
        return {"message": f"exited with status {os.WEXITSTATUS(status)}"}
    number, names = os.WTERMSIG(status), {each.value: each.name for each in signal.Signals}
    return {"message": f"killed by {names.get(number, number)}", "killed": number == signal.SIGKILL}
