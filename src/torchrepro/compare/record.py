"""Run a command with the recorder in it, and gather what its processes noted."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torchrepro.compare.recorder.start import FAULT, TOO_OLD, is_too_old
from torchrepro.compare.recording import Process, Recorded, Recording
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.environments.environment import Environment, inspect
from torchrepro.errors import BadInput, CouldNotRun, MachineFault
from torchrepro.runner.commands import Command, CommandResult, is_in, other_python
from torchrepro.runner.written_files import carried_over_message
from torchrepro.system.console import tell
from torchrepro.system.tempdirs import scratch_folder

NO_STEP = (
    "No optimizer step was seen. The command must call step() of a torch.optim.Optimizer, in a Python that is "
    "started without -I, -E or -S."
)


@dataclass(frozen=True)
class Tracking:
    """What `compare` asks of the recorder beyond a recording."""

    leave_in: Path | None = None
    """Whole tensors go there, up to `room` bytes."""
    room: int = 0
    follow: Path | None = None
    """Where an earlier run left its own."""
    without_chance: bool = False
    """Dropout is off, and a run that follows another also gets its random state and its loaders' batches."""
    jitter: float = 0


@dataclass(frozen=True)
class Run:
    recording: Recording
    result: CommandResult


def require_recordable(name: str, packages: Mapping[str, str]) -> None:
    if is_too_old(packages.get("torch", "2.0")):
        raise BadInput(f"{name}: {TOO_OLD} {packages['torch']}. 'torchrepro bisect' also takes older ones.")


def record(
    command: Command,
    environment: Environment,
    steps: int,
    tracking: Tracking | None = None,
    *,
    as_typed: bool = False,
    show: Callable[[bytes], object] | None = None,
) -> Run:
    """With `as_typed`, the command chooses its own Python, and `environment` only supervises it."""
    tracking = tracking or Tracking()
    with scratch_folder() as scratch:
        folder = tracking.leave_in or scratch
        settings = {"package": "compare.recorder", "steps": steps}
        settings |= {"room": tracking.room, "follow": tracking.follow and str(tracking.follow)}
        settings |= {"without_chance": tracking.without_chance, "jitter": tracking.jitter}
        show = show or _Progress(folder, steps)
        result = run_observed(command, environment, settings, folder, as_typed=as_typed, show=show)
        processes = [each for each in map(_gathered, sorted(folder.glob("*.notes"))) if each["steps"]]
    pythons = [(each["executable"], each["prefix"]) for each in processes]
    environment = environment_used(environment, pythons, as_typed=as_typed)
    is_stopped = any(each.get("stopped") for each in processes)
    outcome = outcome_of_training(result, {each["pid"] for each in processes}, is_stopped=is_stopped)
    recorded = Recorded(
        python=environment.python,
        packages=environment.packages,
        step_limit=steps,
        outcome=outcome.kind,
        message=outcome.message,
        rank=outcome.rank,
    )
    return Run(Recording(recorded=recorded, processes=_numbered(processes)), result)


def run_observed(
    command: Command,
    environment: Environment,
    settings: dict[str, Any],
    folder: Path,
    *,
    as_typed: bool,
    show: Callable[[bytes], object],
) -> CommandResult:
    """With the package that `settings` names in each of its processes. That package writes into `folder`."""
    with scratch_folder() as scratch:
        settings = {**settings, "folder": str(folder), "stop_file": str(scratch / "stop")}
        result = command.run(environment, as_typed=as_typed, observer=settings, stop_file=scratch / "stop", show=show)
    if (folder / FAULT).exists():
        fault = (folder / FAULT).read_text(encoding="utf-8")
        raise BadInput(fault) if fault.startswith(TOO_OLD) else CouldNotRun(f"The command was stopped, as {fault}")
    if result.carried_over:
        raise MachineFault(carried_over_message(result.carried_over))
    if result.outcome.kind == Kind.ERROR:
        raise CouldNotRun(f"The command could not be run: {result.outcome.message}")
    return result


def environment_used(given: Environment, pythons: list[tuple[str, str]], *, as_typed: bool) -> Environment:
    """`pythons` has the executable and the prefix of each process that trained."""
    if as_typed:
        return inspect("active", Path(pythons[0][0])) if pythons else given
    if strangers := [prefix for _, prefix in pythons if not is_in(given, prefix)]:
        raise other_python(given, strangers[0])
    return given


def outcome_of_training(result: CommandResult, trained: set[int], *, is_stopped: bool) -> Outcome:
    """A training that raised has failed, even where a shell exits 0. A library's probe may fail harmlessly."""
    if result.outcome.kind != Kind.OK or is_stopped:
        return result.outcome
    return next((error for pid, error in result.uncaught.items() if pid in trained or not trained), result.outcome)


def _numbered(processes: list[dict[str, Any]]) -> list[Process]:
    """Without the gaps that were left by processes which took no step."""
    ordered = sorted(processes, key=lambda each: each["number"])
    for position, process in enumerate(ordered):
        process["number"] = sum(earlier["rank"] == process["rank"] for earlier in ordered[:position])
    return sorted(map(Process.model_validate, ordered), key=lambda process: (process.number, process.rank))


def _gathered(path: Path) -> dict[str, Any]:
    """A process that was killed may have left half a line."""
    process: dict[str, Any] = {"weights": {}, "steps": []}
    for note in map(json.loads, path.read_bytes().split(b"\n")[:-1]):
        process["weights"] |= note.pop("weights", {})
        process["steps"] += [note.pop("step")] if "step" in note else []
        process |= note.pop("process", {}) | note
    return process


class _Progress:
    """In place of the command's output: a line now and then, for a run that takes long."""

    _CALLS_BETWEEN = 100

    def __init__(self, folder: Path, limit: int) -> None:
        self._folder, self._limit, self._calls = folder, limit, 0

    def __call__(self, _: bytes) -> None:
        self._calls += 1
        if not self._calls % self._CALLS_BETWEEN:
            done = max((path.read_bytes().count(b'\n{"step"') for path in self._folder.glob("*.notes")), default=0)
            if 0 < done < self._limit:
                tell(f"    {done} of at most {self._limit} steps so far")
