"""Gather what the processes of a run executed, as fingerprints that a later run can compare with its own code."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchrepro.corpus.outcomes import Kind
from torchrepro.errors import CouldNotRun
from torchrepro.runner.settings import Limits
from torchrepro.runner.supervision import supervise
from torchrepro.runner.target import protocol
from torchrepro.runner.target.fingerprints import OUTLINE, WHOLE
from torchrepro.runner.target.tracer import OF_THE_SERVER, STARTED_A_PROGRAM
from torchrepro.runner.workspace import Workspace

# These read the code of other functions, and run their own translation of it.
_COMPILERS = ("/torch/_dynamo/symbolic_convert.py|step|", "/torch/jit/frontend.py|get_jit_def|")
_LAUNCHERS = (
    STARTED_A_PROGRAM,
    "/multiprocessing/popen_spawn_posix.py|_launch|",
    "/multiprocessing/popen_forkserver.py|_launch|",
)


class Fingerprints(NamedTuple):
    name: str
    """Of the file, from its top-level package on, so that any machine gives the same. Empty if it plays no part."""
    pieces: dict[str, str]


def fingerprints(workspace: Workspace, files: Sequence[str], unchanged_since: float = 0) -> dict[str, Fingerprints]:
    """Each file is a full path, or a name that this function has given."""
    request = {"fingerprints": files, "since": unchanged_since}
    reply = supervise(workspace, request, Limits(), workspace.variables(gpus=False))
    if reply["kind"] != Kind.OK:
        raise CouldNotRun(f"The code of {workspace.environment.name} could not be read: {reply['message']}")
    return {file: Fingerprints(*answer) for file, answer in zip(files, reply["fingerprints"], strict=True)}


class Executed:
    """A set of processes is a number, with one bit for each."""

    def __init__(self) -> None:
        self.processes: dict[str, int] = {}
        """By cell, where all that it ran could be seen."""
        self._functions: dict[str, int] = defaultdict(int)
        self._modules: dict[str, int] = defaultdict(int)
        self._compiled = self._count = 0
        self._started, self._lock = time.time(), threading.Lock()

    def add(self, cells: Iterable[str], reply: protocol.Message) -> None:
        if reply["kind"] == Kind.ERROR:
            return
        text = "\n".join(reply["executed"])
        compiles = any(name in text for name in _COMPILERS)
        # The programs that a compiler starts are its own.
        if not compiles and any(name in text for name in _LAUNCHERS):
            return
        with self._lock:
            self.processes |= dict.fromkeys(cells, self._count)
            process, self._count = 1 << self._count, self._count + 1
            self._compiled |= process * compiles
            for function in set(reply["executed"]) - {STARTED_A_PROGRAM}:
                self._functions[function] |= process
            for module in reply["named"]:
                self._modules[module] |= process

    def by_file(self, workspace: Workspace) -> dict[str, dict[str, int]]:
        """The processes that depend on each piece of code, by its fingerprint."""
        notes = workspace.folder / OF_THE_SERVER
        server = json.loads(notes.read_text()) if notes.exists() else {"executed": [], "modules": {}}
        functions: dict[str, dict[str, int]] = defaultdict(dict)
        importers: dict[str, int] = defaultdict(int)
        for function, processes in self._functions.items():
            file, position = _split(function)
            functions[file][position] = processes
            importers[file] |= processes
        self._follow_imports(importers, server["modules"])
        for file, position in map(_split, server["executed"]):  # Every fork has what these did.
            functions[file][position] = (1 << self._count) - 1
        files: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        packages: dict[str, int] = defaultdict(int)
        for file, (name, pieces) in fingerprints(workspace, sorted({*importers, *functions}), self._started).items():
            users = {OUTLINE: importers[file], WHOLE: importers[file] & self._compiled, **functions[file]}
            for position, processes in users.items() if name else ():
                if processes:
                    files[name][pieces.get(position) or pieces.get(WHOLE, "")] |= processes
            if name.partition("/")[0] not in ("", name):
                packages[name.partition("/")[0] + "/"] |= importers[file]
        for name, (_, pieces) in fingerprints(workspace, list(packages), self._started).items():
            files[name][pieces.get(WHOLE, "")] = packages[name]
        return files

    def _follow_imports(self, importers: dict[str, int], modules: dict[str, tuple[str, list[str]]]) -> None:
        """A fork does not load again what the server has. So add each module that its imports would have loaded."""
        reached = {name: self._modules[name] | importers.get(file, 0) for name, (file, _) in modules.items()}
        before = None
        while before != reached:  # Imports have cycles.
            before = dict(reached)
            for name, (_, imported) in modules.items():
                for other in filter(reached.__contains__, imported):
                    reached[other] |= reached[name]
        for name, (file, _) in modules.items():
            if file and reached[name]:
                importers[file] |= reached[name]


def _split(function: str) -> tuple[str, str]:
    file, name, line = function.rsplit("|", 2)
    return file, f"{name}|{line}" if name else OUTLINE
