"""Note which functions a process executes, and which modules it asks for."""

from __future__ import annotations

import contextlib
import json
import sys
import threading
from inspect import CO_OPTIMIZED
from types import CodeType
from typing import Any, Callable, Iterator

from . import imports
from .event_log import EventLog

OF_THE_SERVER = "traced-imports.json"
STARTED_A_PROGRAM = "a program was started"
_STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
_TOOL = 4
"""An id of sys.monitoring that debuggers, coverage and profilers leave free."""
_while_importing: set[str] = set()


def trace_variant(events: EventLog) -> None:
    """Each is noted at once, since a fork of the variant may be killed, or end without a word."""
    named: set[str] = set()

    def note_modules(names: set[str]) -> None:
        for name in names - named:
            named.add(name)
            events.write({"named": name})

    def audit(event: str, arguments: tuple[object, ...]) -> None:
        # Importing torch asks ldconfig for a library, and ldconfig runs no Python.
        if event in _STARTS and not str(arguments[0]).endswith("/ldconfig"):
            events.write({"executed": STARTED_A_PROGRAM})

    def note_code(code: CodeType) -> None:
        is_unaudited = code.co_name == "_execute_child" and not hasattr(sys, "addaudithook")  # Python 3.7
        events.write({"executed": STARTED_A_PROGRAM if is_unaudited else _describe(code)})

    imports.listeners.append(note_modules)
    getattr(sys, "addaudithook", id)(audit)
    _on_each_start(note_code)


@contextlib.contextmanager
def tracing_imports() -> Iterator[None]:
    """In the server, which leaves its notes in the workspace."""
    _on_each_start(lambda code: _while_importing.add(_describe(code)) if code.co_flags & CO_OPTIMIZED else None)
    yield
    _on_each_start(None)
    with open(OF_THE_SERVER, "w") as file:
        json.dump({"executed": list(_while_importing), "modules": imports.graph()}, file)


def _describe(code: CodeType) -> str:
    """The body of a module or a class has no name here."""
    return f"{code.co_filename}|{code.co_name if code.co_flags & CO_OPTIMIZED else ''}|{code.co_firstlineno}"


def _on_each_start(note: Callable[[CodeType], object] | None) -> None:
    """Once for each piece of code that has a file."""
    monitoring: Any = getattr(sys, "monitoring", None)
    seen: dict[int, CodeType] = {}

    def started(code: CodeType, offset: int = 0) -> object:
        if note and id(code) not in seen:
            seen[id(code)] = code
            if not code.co_filename.startswith("<"):
                note(code)
        return monitoring and monitoring.DISABLE

    if monitoring:
        if monitoring.get_tool(_TOOL) is None:
            monitoring.use_tool_id(_TOOL, "torchrepro")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, started)
        monitoring.set_events(_TOOL, monitoring.events.PY_START if note else 0)
        monitoring.restart_events()
    else:
        tracer: Any = (lambda frame, event, argument: started(frame.f_code)) if note else None
        threading.settrace(tracer)
        sys.settrace(tracer)
