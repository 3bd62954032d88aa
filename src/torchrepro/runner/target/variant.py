"""Run one variant in this process, and note how it ended."""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import functools
import importlib
import json
import os
import sys
import traceback
from types import ModuleType

from . import command, fingerprints, imports, laws, protocol, script, tracer
from .event_log import EventLog
from .import_hook import after_import


def main(descriptor: int) -> None:
    """In a new interpreter, on a system other than Linux."""
    with open(descriptor) as file:
        request = json.load(file)
    os.set_inheritable(request["events"], False)
    if "module" in request or "laws" in request:
        # The cases were written for the CPU, and for loaders whose workers are forks.
        after_import("torch.backends.mps", _hide_device)
        after_import("multiprocessing", lambda module: module.set_start_method("fork"))
    with open(request["events"], "a+b", buffering=0) as events:
        run(request, EventLog(events))
        os._exit(0)


def _hide_device(backend: ModuleType) -> None:
    """Cached, as torch's own function is: dynamo looks for what it wraps."""
    vars(backend)["is_available"] = functools.lru_cache()(lambda: False)


def run(request: protocol.Message, events: EventLog) -> None:
    # Exit handlers inherited from the server would remove things that it and other variants still use.
    atexit._clear()
    faulthandler.enable()
    events.note_warnings()
    if request.get("quick_start"):
        imports.pause_collection_in(request["shared"])
    else:
        events.note_imports(request["shared"])
    if request.get("trace"):
        tracer.trace_variant(events)
    imports.reveal_on_import()
    pid = os.getpid()
    if "command" in request:
        account = command.attempt(request)
    elif "fingerprints" in request:
        account = fingerprints.attempt(request)
    elif "laws" in request:
        account = laws.attempt(request, events)
    else:
        account = script.attempt(request, events) if "script" in request else _attempt(request)
    if os.getpid() != pid:  # A fork of its own came back here, and does not speak for it.
        _flush()
        os._exit(account["kind"] != "ok")
    events.write(account)
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()  # Waits for its threads, as a normal exit would.
    if "multiprocessing.util" in sys.modules:
        sys.modules["multiprocessing.util"]._exit_function()  # Ends daemon workers, as a normal exit would.
    atexit._run_exitfuncs()
    _flush()


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):  # It may have been closed or replaced.
            stream.flush()


def _attempt(request: protocol.Message) -> protocol.Message:
    try:
        evidence = importlib.import_module("fixtures.evidence")
        if request["sabotage"]:
            importlib.import_module("fixtures.sabotage").sabotage()
        variant = getattr(importlib.import_module(request["module"]), request["function"])
    except BaseException as error:
        message = f"the case does not import: {script.describe(error)}"
        return {"kind": "error", "message": message, "traceback": traceback.format_exc(), "on_import": True}
    try:
        variant()
    except BaseException as error:
        error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)  # Without this frame.
        account = evidence.account_of(error)
        return {**account, "on_import": account["kind"] == "raises" and script.happened_on_import(error)}
    if not evidence.passed_checks:
        return {"kind": "error", "message": "the variant returned without running a check"}
    return {"kind": "ok", "message": ""}
