"""A copy of the libraries with the mutants in it, and the workers that run cells and witnesses there."""

import contextlib
import json
import queue
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import switch
from mutations import TRAINING_PATHS, Mutant, mutate_library

from torchrepro.corpus.cases import Cell, Corpus, public_functions
from torchrepro.corpus.law_selection import LawSelection
from torchrepro.corpus.laws import LawCell, Laws
from torchrepro.environments.environment import Environment, inspect
from torchrepro.matrix.laws import LawsInEnvironment
from torchrepro.results.runs import Result
from torchrepro.runner.preloads import Preloads
from torchrepro.runner.settings import Limits, Settings
from torchrepro.runner.supervision import supervise
from torchrepro.runner.variants import run_variant
from torchrepro.runner.workspace import Workspace, served_workspace

Item = TypeVar("Item")
T = TypeVar("T")
WITNESSES = Path(__file__).with_name("witnesses")
_DRAWN = 700
"""For each library. Most lie on lines that no witness runs, or change nothing."""
_SETTINGS = Settings(limits=Limits(cpu=60, memory=3))


def copy_of(original: Environment, folder: Path, libraries: Iterable[str]) -> Path:
    """Make a virtualenv that has its own copy of those libraries, and takes all else from the original."""
    subprocess.run([original.executable, "-m", "venv", "--without-pip", folder], check=True)
    theirs, ours = (next(root.glob("lib/*/site-packages")) for root in (original.folder, folder))
    (ours / "original.pth").write_text(f"{theirs}\n")
    for library in libraries:
        shutil.copytree(theirs / library, ours / library)
    return ours


def mutated_copy(original: Environment, folder: Path, seed: int) -> tuple[Environment, list[Mutant]]:
    ours = copy_of(original, folder, TRAINING_PATHS)
    (ours / "switch.pth").write_text("import switch; switch.install()\n")
    shutil.copy(switch.__file__, ours)
    mutants = []
    for position, library in enumerate(TRAINING_PATHS):
        mutants += mutate_library(ours, library, seed, range(position * _DRAWN + 1, (position + 1) * _DRAWN + 1))
    return inspect("mutants", folder / "bin" / "python"), mutants


def witnesses_of(library: str) -> list[str]:
    path = WITNESSES / f"{library}_runs.py"
    return [f"{path.stem}.{name}" for name in public_functions(path, path.read_text())]


class Worker:
    """It has a server of its own, and runs one thing at a time, with one mutant on or with none."""

    def __init__(self, workspace: Workspace, corpus: Corpus) -> None:
        self._workspace = workspace
        self.laws = LawsInEnvironment(workspace, LawSelection.of(Laws(corpus)), _SETTINGS, anew=True)
        shutil.copytree(WITNESSES, workspace.code / "witnesses")

    def turn_on(self, mutant: Mutant | None) -> None:
        (self._workspace.folder / switch.ACTIVE).write_text(str(mutant.number if mutant else 0))
        (self._workspace.folder / switch.REACHED).write_text("")

    def reached(self, cell: Cell | LawCell | None = None) -> frozenset[int]:
        """Since `turn_on`, by that cell of a process."""
        notes = map(str.split, (self._workspace.folder / switch.REACHED).read_text().splitlines())
        return frozenset(int(n) for n, law in notes if not isinstance(cell, LawCell) or law in ("*", cell.law.module))

    def run(self, cells: Sequence[Cell | LawCell]) -> list[Result]:
        """One variant, or some laws on one subject."""
        if isinstance(cells[0], Cell):
            outcome = run_variant(self._workspace, cells[0], _SETTINGS)
            return [Result.of(cells[0], self._workspace.environment.versions, outcome)]
        laws = [cell for cell in cells if isinstance(cell, LawCell)]
        return list(map(self.laws.judge, laws, self.laws.runner.run_together(laws)))

    def observe(self, witness: str) -> Any:
        """The numbers that a run ends with, or as text how it failed."""
        module, _, function = witness.partition(".")
        preloads = Preloads(self._workspace.environment, module)
        request = {"module": f"witnesses.{module}", "function": function, "preload": preloads.read(), "sabotage": False}
        reply = supervise(self._workspace, request, Limits(idle=5, cpu=30, memory=3))
        if not reply["message"].startswith("Observed: "):
            return f"{reply['kind']} {reply['message'][:200]}"
        preloads.add(reply["imports"])
        return json.loads(reply["message"].removeprefix("Observed: "))


class Workers:
    def __init__(self, workers: Sequence[Worker]) -> None:
        self.first, self._count, self._idle = workers[0], len(workers), queue.Queue[Worker]()
        for worker in workers:
            self._idle.put(worker)

    def map(self, work: Callable[[Worker, Item], T], items: Iterable[Item]) -> Iterator[T]:
        def with_a_worker(item: Item) -> T:
            worker = self._idle.get()
            try:
                return work(worker, item)
            finally:
                self._idle.put(worker)

        with ThreadPoolExecutor(self._count) as pool:
            yield from pool.map(with_a_worker, items)


@contextlib.contextmanager
def open_workers(corpus: Corpus, environment: Environment, count: int) -> Iterator[Workers]:
    with contextlib.ExitStack() as stack:
        places = [stack.enter_context(served_workspace(corpus, environment)) for _ in range(count)]
        yield Workers([Worker(place, corpus) for place in places])
