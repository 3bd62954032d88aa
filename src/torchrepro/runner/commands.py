"""Run a user's command in an environment, under the same watch as a variant."""

import contextlib
import json
import os
import re
import shlex
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.environments.cache.integrity import require_unchanged
from torchrepro.environments.environment import Environment
from torchrepro.errors import BadInput, MachineFault
from torchrepro.runner.settings import Limits
from torchrepro.runner.supervision import outcome_of, supervise
from torchrepro.runner.target import protocol
from torchrepro.runner.workspace import empty_workspace
from torchrepro.runner.written_files import WrittenFiles

_STARTUP = Path(protocol.__file__).parent / "startup"
_OUTPUT_KEPT = 2**22
_DEAD_RANK = re.compile(r"rank +: (\d+).*\n.*\n.*\n +traceback : Signal \d+ \((\w+)\)")
_PRINTED_ERRORS = (
    # The first that pytest shows, and else the last that a program caught and printed by itself.
    (0, re.compile(r"^E +(?:[\w.]+\.)?(\w*(?:Error|Exception|Failed)\b.*|assert .*)", re.MULTILINE)),
    (-1, re.compile(r"^(?:\[\w+\]: ?)?(?:[\w.]+\.)?(\w*(?:Error|Exception): .*)", re.MULTILINE)),
)


@dataclass(frozen=True)
class CommandResult:
    outcome: Outcome
    output: str
    """Its last megabytes."""
    carried_over: tuple[str, ...]
    """Files that it read, and that an earlier run had written."""
    uncaught: dict[int, Outcome]
    """By process id. A shell may have hidden their exit status, as in a pipe."""
    pythons: list[tuple[str, str]]
    """The executable and the prefix of each Python that it started."""


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    limits: Limits
    files: WrittenFiles | None = None
    """With this, its folder is put back as it was after each run."""

    def __str__(self) -> str:
        return shlex.join(self.words)

    @property
    def packages(self) -> tuple[str, ...]:
        """What it runs that a project's pins often leave out."""
        return ("pytest",) * ("pytest" in " ".join(self.words[:3]).split())

    def require_program(self) -> None:
        """Before anything is built. A bare name may come with the environment, so that is looked for later."""
        if "/" in self.words[0]:
            _require_program(self.words[0], None)

    def run(
        self,
        environment: Environment,
        *,
        as_typed: bool = False,
        observer: protocol.Message | None = None,
        stop_file: Path | None = None,
        show: Callable[[bytes], object] | None = None,
    ) -> CommandResult:
        """`as_typed` leaves PATH alone. `observer` names a part of ours to start in each process, and its settings."""
        with empty_workspace(environment) as workspace:
            folder = workspace.folder / "command"
            folder.mkdir()
            log, notes = folder / "output", folder / protocol.COMMAND_NOTES
            log.touch()
            notes.touch()
            variables = _variables(folder, None if as_typed else environment, self.words[0])
            if self.files:
                variables["TMPDIR"] = str(workspace.folder)
            settings = {
                "project": _own_package() if environment.fingerprint else [],
                "files": self.files and self.files.settings(workspace.folder),
                "observer": observer,
            }
            (folder / protocol.COMMAND_SETTINGS).write_text(json.dumps(settings))
            request = {"command": list(self.words), "folder": os.getcwd(), "variables": variables, "log": str(log)}
            request["stop_file"] = str(stop_file or folder / "stop")
            try:
                with _following(log, show):
                    reply = supervise(workspace, request, self.limits, {"TMPDIR": str(workspace.folder)})
            finally:
                entries = [json.loads(line) for line in notes.read_bytes().split(b"\n")[:-1]]
                if self.files:
                    self.files.put_back([entry["changed"] for entry in entries if "changed" in entry])
            output = _tail(log)
            reply = {**reply, **_error_behind(reply, entries, output), "output": output[-8000:]}
            outcome = outcome_of(reply, workspace)
            errors = (entry for entry in entries if "error" in entry)
            uncaught = {each["pid"]: outcome_of({**each["error"], "output": ""}, workspace) for each in errors}
        require_unchanged(environment)
        for cause in (entry["no_copy"] for entry in entries if "no_copy" in entry):
            raise MachineFault(
                f"The command was kept from changing a file, because no copy of it could be made: {cause}. "
                "Make room in TMPDIR, or have the command write elsewhere."
            )
        pythons = [(entry["executable"], entry["prefix"]) for entry in entries if "prefix" in entry]
        if pythons and not as_typed and not any(is_in(environment, prefix) for _, prefix in pythons):
            raise other_python(environment, pythons[-1][1])
        if outcome.message in ("SystemExit: 126", "SystemExit: 127"):  # A shell did not find a program.
            outcome = replace(outcome, kind=Kind.ERROR, message=(output.strip() or outcome.message).splitlines()[-1])
        carried_over = dict.fromkeys(entry["carried_over"] for entry in entries if "carried_over" in entry)
        return CommandResult(outcome, output, tuple(carried_over), uncaught, pythons)


def is_in(environment: Environment, prefix: str) -> bool:
    """Whether a process with this `sys.prefix` has the environment's packages."""
    sites = (Path(folder).resolve() for folder in environment.library_folders if folder.endswith("-packages"))
    real = Path(prefix).resolve()
    return real == environment.folder.resolve() or any(site.is_relative_to(real) for site in list(sites)[:1])


def other_python(environment: Environment, prefix: str) -> BadInput:
    return BadInput(
        f"The command ran the Python of {prefix}, and not that of {environment.name}. Start it with a bare "
        "'python', or with a program that the environment has, and let it activate no other."
    )


def _require_program(program: str, path: str | None) -> None:
    if not shutil.which(program, path=path):
        cause = "is not executable" if os.path.isfile(program) and "/" in program else "was not found"
        hint = f" Write: -- python {program}" * program.endswith(".py")
        if " " in program:
            hint = " Write the command without quotes around the whole of it."
        elif re.match(r"\w+=", program):
            hint = f" To set a variable, write: -- env {program} ..."
        raise BadInput(f"The command {program!r} {cause}.{hint}")


def _variables(folder: Path, environment: Environment | None, program: str) -> dict[str, str]:
    variables, path = {"PYTHONHASHSEED": "0", **os.environ}, os.get_exec_path()
    if environment:
        path.insert(0, str(environment.executable.parent))
        variables["VIRTUAL_ENV"] = str(environment.folder)
        if environment.fingerprint:  # Ours, where every run would compile the libraries again.
            variables.pop("PYTHONDONTWRITEBYTECODE", None)
    launchers = folder / "bin"
    launchers.mkdir()
    # `PYTHONPATH=src python train.py` in a shell script would shut us out, so these put our folder back.
    for name in ("python", "python3", "torchrun", "accelerate", "pytest"):
        real = shutil.which(name, path=os.pathsep.join(path))
        if environment and name.startswith("python"):
            real = str(environment.executable)
        if real:
            pythonpath = f"{shlex.quote(str(_STARTUP))}${{PYTHONPATH:+:$PYTHONPATH}}"
            (launchers / name).write_text(f'#!/bin/sh\nexport PYTHONPATH={pythonpath}\nexec {shlex.quote(real)} "$@"\n')
            (launchers / name).chmod(0o700)
    variables["PATH"] = os.pathsep.join([str(launchers), *path])
    _require_program(program, variables["PATH"])
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_STARTUP), variables.get("PYTHONPATH")]))
    return variables | {"TORCHREPRO_COMMAND": str(folder)}


def _own_package() -> list[str]:
    """No environment of ours has the user's project installed."""
    return [str(folder) for folder in (Path.cwd() / "src", Path.cwd()) if folder.is_dir()]


def _error_behind(reply: protocol.Message, entries: list[protocol.Message], output: str) -> protocol.Message:
    """An exit status says little. The first error that no process caught is the cause of the others."""
    if reply["kind"] not in (Kind.RAISES, Kind.CRASHES):
        return {}
    errors = [entry["error"] for entry in entries if "error" in entry]
    # torchrun may take a peer's lost connection for the root cause. It ends the other ranks itself, by SIGTERM.
    for rank, signal in _DEAD_RANK.findall(output.rpartition("\nFailures:")[2]):
        if signal != "SIGTERM" and all(error["rank"] != int(rank) for error in errors):
            return {
                "kind": Kind.CRASHES,
                "message": f"killed by {signal}",
                "rank": int(rank),
                "killed": signal == "SIGKILL",
            }
    if errors or reply["kind"] == Kind.CRASHES:
        return errors[0] if errors else {}
    for position, pattern in _PRINTED_ERRORS:
        if found := pattern.findall(output):
            message = re.sub("^assert ", "AssertionError: ", found[position])
            on_import = "ERROR collecting" in output or message.startswith(("ImportError", "ModuleNotFoundError"))
            return {"message": message, "on_import": on_import}
    return {}


def _tail(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _OUTPUT_KEPT))
        return file.read().decode(errors="replace")


@contextlib.contextmanager
def _following(log: Path, show: Callable[[bytes], object] | None) -> Iterator[None]:
    """Pass on what is new in the log, a few times a second."""
    done = threading.Event()

    def follow() -> None:
        with log.open("rb") as file, contextlib.suppress(OSError):  # Nobody may be reading our output any more.
            while show:
                is_last = done.wait(0.2)
                show(file.read())
                if is_last:
                    return

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
