"""Import libraries once, and hand each request to a supervisor forked from here.

The server must never compute: after one multi-threaded operation or backward pass here, children hang or raise.
"""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import os
import select
import signal
import socket
import sys
import warnings

from . import heap, imports, processes, protocol, supervisor, tracer

_WORTH_HUGE_PAGES = 20
"""Requests in a row that need no new import. Moving the heap takes a second, which a short run would not win back."""


def main(descriptor: int) -> None:
    listener = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Supervisors are never waited for.
    tried: set[str] = set()
    supervisors, is_traced, served = _Supervisors(listener), False, 0
    while True:  # Until the host kills it, or ends.
        with listener.accept()[0] as connection:
            request = protocol.receive(connection)
            if request is None:
                continue
            is_traced = is_traced or request.get("trace", False)
            missing, loaded = [name for name in request["preload"] if name not in tried], len(sys.modules)
            if missing:
                supervisors.dismiss()
                with tracer.tracing_imports() if is_traced else contextlib.nullcontext():
                    _preload(missing, request["limits"]["idle"] + request["limits"]["cpu"])
                tried.update(missing)
            # A listing of subjects is over at once, and would leave the cores idle while the heap moves.
            served = 0 if len(sys.modules) > loaded or request.get("laws") == [] else served + 1
            if served == _WORTH_HUGE_PAGES:
                supervisors.dismiss()
                heap.fill_gaps()
                heap.use_huge_pages()
            if "only_preload" not in request:
                supervisors.hand_over(connection, request)


class _Supervisors:
    """Each serves one variant after another: a fork of a process this large costs as much as most variants do."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._channels: list[socket.socket] = []

    def hand_over(self, connection: socket.socket, request: protocol.Message) -> None:
        # If that supervisor has died, the host sees the connection close.
        with contextlib.suppress(OSError):
            protocol.pass_on(self._idle() or self._new(connection), connection, request)

    def dismiss(self) -> None:
        """Each ends once its variant has."""
        while self._channels:
            self._channels.pop().close()

    def _idle(self) -> socket.socket | None:
        for channel in select.select(self._channels, [], [], 0)[0]:
            if channel.recv(1):
                return channel
            self._channels.remove(channel)
            channel.close()
        return None

    def _new(self, connection: socket.socket) -> socket.socket:
        ours, theirs = socket.socketpair()
        if os.fork() == 0:
            try:
                for inherited in (self._listener, connection, ours, *self._channels):
                    inherited.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                supervisor.serve(theirs)
            finally:
                os._exit(0)
        theirs.close()
        self._channels.append(ours)
        return ours


def _preload(names: list[str], seconds: float) -> None:
    # Libraries run programs as they import, and need their exit status.
    previous = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc.disable()
    for name in names:
        # An import that blocks ends the server, and the host turns to fresh interpreters, which are watched.
        faulthandler.dump_traceback_later(seconds, exit=True)
        # The variant that needs this module will fail on it by itself, and be reported.
        with contextlib.suppress(Exception, SystemExit):
            imports.preload(name)
    _build_conversion_table()
    faulthandler.cancel_dump_traceback_later()
    imports.hide_late_submodules()
    # Frozen objects are never scanned, so a child's collections do not copy the server's pages.
    gc.freeze()
    gc.enable()
    sys.stdout.flush()
    sys.stderr.flush()
    signal.signal(signal.SIGCHLD, previous)
    processes.reap()  # The supervisors that ended meanwhile.


def _build_conversion_table() -> None:
    """transformers 5 builds it once in a process, from a thousand patterns. That takes longer than most variants do."""
    with warnings.catch_warnings(), contextlib.suppress(Exception):
        warnings.simplefilter("error")  # If it warns or fails, each variant builds it, and so reports that.
        sys.modules["transformers.conversion_mapping"].get_checkpoint_conversion_mapping("")
