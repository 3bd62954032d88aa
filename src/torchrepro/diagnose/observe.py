"""Run a command with the observer in it, and gather the facts of its processes."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter

from torchrepro.compare.record import environment_used, outcome_of_training, run_observed
from torchrepro.corpus.libraries import LIBRARIES
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.diagnose.observer.facts import SUFFIX, Facts
from torchrepro.environments.environment import Environment
from torchrepro.runner.commands import Command
from torchrepro.system.tempdirs import scratch_folder

_MODULES = [name.replace("-", "_") for library in LIBRARIES for name in library.distributions]


@dataclass(frozen=True)
class ObservedRun:
    processes: list[Facts]
    """In the order in which they began, loaders' workers included."""
    environment: Environment
    outcome: Outcome
    output: str


def observe(
    command: Command, environment: Environment, steps: int, *, as_typed: bool, show: Callable[[bytes], object]
) -> ObservedRun:
    with scratch_folder() as folder:
        settings = {"package": "diagnose.observer", "steps": steps, "libraries": _MODULES}
        result = run_observed(command, environment, settings, folder, as_typed=as_typed, show=show)
        documents = [json.loads(path.read_bytes()) for path in sorted(folder.glob(f"*{SUFFIX}"))]
    processes = TypeAdapter(list[Facts]).validate_python(documents)
    is_stopped = any(each.is_stopped for each in processes)
    outcome = outcome_of_training(result, {each.pid for each in processes if not each.worker}, is_stopped=is_stopped)
    for facts in processes:
        facts.has_ended = outcome.kind == Kind.OK and not is_stopped
    pythons = [(each.executable, each.prefix) for each in processes] or result.pythons[-1:]
    return ObservedRun(processes, environment_used(environment, pythons, as_typed=as_typed), outcome, result.output)
