"""Have a supervisor run a process in the environment under test, and turn its reply into an outcome."""

import re
import socket
from dataclasses import asdict

from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.runner.preloads import SHARED
from torchrepro.runner.process_table import ProcessTable
from torchrepro.runner.settings import Limits
from torchrepro.runner.target import protocol
from torchrepro.runner.workspace import Workspace
from torchrepro.system.console import one_line
from torchrepro.system.subprocesses import is_linux
from torchrepro.system.tempdirs import lack_of_room

_MESSAGE_KEPT, _DETAIL_KEPT = 2000, 16_000
# Old torch ends some messages with a C++ or Python stack, full of this machine's paths. The traceback keeps it.
_STACK = re.compile(r"\n(?:frame #0: |At:\n)")
_CHANCE_NUMBER = re.compile(r"(\bpid(?:\(s\))? |\bport: |bind to \S+:|</torch_)\d[\d_]*")
"""A process, a port, or a file of shared memory."""


def supervise(
    workspace: Workspace, request: protocol.Message, limits: Limits, variables: dict[str, str] | None = None
) -> protocol.Message:
    """With `variables` it starts in a new interpreter that has those, and otherwise in a fork of the server."""
    request = {**request, "shared": SHARED, "limits": asdict(limits), "on_linux": is_linux()}
    if variables is None and not is_linux():
        variables = workspace.variables(gpus=False)
    wall = limits.wall * (2 if "turn" in request else 1)  # It may first have to wait for a whole run.
    try:
        with workspace.fork() if variables is None else workspace.fresh(variables) as connection:
            connection.settimeout(wall)
            connection.sendall(protocol.encode(request))
            reply = _reply(connection) or _lost(workspace, "it ended without an answer")
    except TimeoutError:
        reply = _lost(workspace, f"no answer in {wall:g} seconds")
    except OSError as error:
        reply = _lost(workspace, error.strerror or str(error))
    # Libraries turn a failed write into any kind of error, which would pass for a change in behaviour.
    if reply["kind"] != Kind.OK and (trouble := lack_of_room(workspace.folder)):
        return {"kind": Kind.ERROR, "message": f"{trouble}; otherwise: {reply['message']}", "output": reply["output"]}
    return reply


def _reply(connection: socket.socket) -> protocol.Message | None:
    """Until it comes, a supervisor that has no /proc asks what its variant's processes are doing."""
    table = ProcessTable()
    while (message := protocol.receive(connection)) and "look_at" in message:
        connection.sendall(protocol.encode({"family": table.family_of(message["look_at"])}))
    return message


def _lost(workspace: Workspace, cause: str) -> protocol.Message:
    log = workspace.log.read_text(errors="replace")[-_MESSAGE_KEPT:] if workspace.log.exists() else ""
    return {"kind": Kind.ERROR, "message": f"lost the interpreter under test: {cause}", "output": log}


def outcome_of(reply: protocol.Message, workspace: Workspace) -> Outcome:
    def clean(text: str) -> str:
        """Without what differs from one run or machine to the next."""
        text = text.encode(errors="replace").decode().replace(f"{workspace.code}/", "")
        text = re.sub(re.escape(str(workspace.folder)) + r"(/tmp\w+)*", "<scratch>", text)
        for folder in workspace.environment.library_folders:
            text = text.replace(f"{folder}/", "")
        text = re.sub(r"(pip install -i) https://\S+", r"\1 <index>", text)  # A record names no registry.
        return _CHANCE_NUMBER.sub(r"\1...", re.sub(r"\b0x[0-9a-f]{8,}\b", "0x...", text))

    return Outcome(
        kind=Kind(reply["kind"]),
        message=_shortened(one_line(clean(_STACK.split(reply["message"])[0])), _MESSAGE_KEPT),
        warnings=tuple(dict.fromkeys(one_line(clean(text)) for text in reply.get("warnings", ()))),
        rank=reply.get("rank"),
        killed=reply.get("killed", False),
        on_import=reply.get("on_import", False),
        detail=_shortened(clean(f"{reply['output']}\n{reply.get('traceback', '')}").strip(), _DETAIL_KEPT),
    )


def _shortened(text: str, limit: int) -> str:
    """Keep both ends: a message that prints a whole model says what is wrong at one of them."""
    return text if len(text) <= limit else f"{text[: limit // 2]} ... {text[-limit // 2 :]}"
