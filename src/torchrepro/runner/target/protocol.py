"""Messages between the host and the target: one line of JSON each way per connection."""

from __future__ import annotations

import array
import json
import os
import socket
from typing import Any, Dict

Message = Dict[str, Any]

COMMAND_SETTINGS, COMMAND_NOTES = "settings.json", "notes.jsonl"
"""The files by which the host and the processes of a user's command speak."""


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def receive(connection: socket.socket) -> Message | None:
    """The peer's message, or None if it went away first."""
    with connection.makefile("rb") as stream:
        line = stream.readline()
    return dict(json.loads(line)) if line.endswith(b"\n") else None


def file_state(path: str) -> str:
    """Equal for as long as the file is not touched."""
    try:
        facts = os.stat(path)
    except (OSError, ValueError):
        return "missing"
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def pass_on(channel: socket.socket, connection: socket.socket, request: Message) -> None:
    """Send a request to another process, with the connection on which to answer it."""
    channel.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [connection.fileno()]))])
    channel.sendall(encode(request))


def take_over(channel: socket.socket) -> tuple[socket.socket, Message] | None:
    attached = channel.recvmsg(1, socket.CMSG_LEN(4), socket.MSG_CMSG_CLOEXEC)[1]
    request = receive(channel) if attached else None
    return None if request is None else (socket.socket(fileno=array.array("i", attached[0][2])[0]), request)
