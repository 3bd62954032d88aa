"""Supervise one variant or script: fork it, watch it, answer the host, and leave no process or file of it behind."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import sys
import tempfile
import time
from pathlib import Path

from . import processes, protocol, variant
from .event_log import EventLog
from .family import Family, FamilySeenByHost
from .watch import Watch, describe_exit

FAILED_CHECKS = ".failed-checks"
"""Where `fixtures.evidence` notes them, from whichever thread or process."""


def main(descriptor: int) -> None:
    connection = socket.socket(fileno=descriptor)
    request = protocol.receive(connection)
    if request is not None:
        answer(connection, request)


def serve(channel: socket.socket) -> None:
    for connection, request in iter(lambda: protocol.take_over(channel), None):
        with connection:
            answer(connection, request)
        channel.sendall(b".")  # Idle again.


def answer(connection: socket.socket, request: protocol.Message) -> None:
    on_linux = request["on_linux"]
    if on_linux:
        processes.adopt_orphans()
    kills, started = processes.kills_for_memory(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("a+b", buffering=0) as file:
        events, failures = EventLog(file), Path(scratch, FAILED_CHECKS)
        failures.touch()
        output, output_writer = os.pipe()
        their_end, our_end = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                connection.close()
                os.close(output)
                os.close(our_end)
                _isolate(scratch, output_writer)
                if not on_linux:
                    _become_new_interpreter(request, file.fileno())
                processes.die_when_closed(their_end)
                processes.prefer_for_oom_kill()
                variant.run(request, events)
                os._exit(0)
            finally:
                os._exit(1)  # Something escaped, so this must not look like a success.
        os.close(output_writer)
        os.close(their_end)
        family = Family() if on_linux else FamilySeenByHost(connection, pid)
        watch = Watch(connection, output, request, family)
        try:
            ending = watch.until_end(pid, events)
        finally:
            family.kill()
        reply = {**events.read(), **ending, "output": watch.output(), "seconds": time.monotonic() - started}
        os.close(output)
        os.close(our_end)
        if reply["kind"] == "ok" and failures.exists() and failures.read_text():
            reply.update(json.loads(failures.read_text().splitlines()[0]))
    if "exit_status" in reply:  # Of the variant, or of one of its ranks.
        reply.update(describe_exit(reply["exit_status"]))
    if reply.get("killed") and processes.kills_for_memory() > kills:
        reply.update(kind="error", message="the machine ran out of memory, and its kernel killed the variant")
    with contextlib.suppress(OSError):  # Nobody may be listening any more.
        connection.sendall(protocol.encode(reply))


def _become_new_interpreter(request: protocol.Message, events: int) -> None:
    """On macOS, a fork may not use the system's frameworks, and torch does."""
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(protocol.encode({**request, "events": events}))
        file.seek(0)
        for descriptor in (events, file.fileno()):
            os.set_inheritable(descriptor, True)
        start = os.path.join(os.path.dirname(__file__), "start.py")
        os.execv(sys.executable, [sys.executable, start, "variant", str(file.fileno()), sys.path[0]])


def _isolate(scratch: str, output: int) -> None:
    # In a session of its own, a variant that signals its process group reaches nobody else.
    os.setsid()
    os.chdir(scratch)
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
