"""Run the same cells in many environments. One that cannot be built does not stop the others."""

import contextlib
import itertools
import subprocess
from collections.abc import Callable, Iterator, Sequence

from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.corpus.spec import Spec
from torchrepro.environments.cache.build import is_built, provide
from torchrepro.environments.cache.disk import announce_downloads
from torchrepro.environments.cache.prebuild import building
from torchrepro.environments.choose import lock_for
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.uv_compile import Impossible
from torchrepro.errors import CouldNotRun
from torchrepro.matrix.environments import is_for_one_case
from torchrepro.matrix.one_environment import run_in, server_for
from torchrepro.matrix.plan import Plan
from torchrepro.results.runs import Result, Run, RunInfo
from torchrepro.runner.workspace import Workspace, open_workspace
from torchrepro.system.console import tell
from torchrepro.system.subprocesses import require_runner

_IMPOSSIBLE = Outcome(Kind.SKIPPED, "these versions cannot be installed together")
_UNUSABLE = Outcome(Kind.ERROR, "the environment could not be used")


def run_environments(specs: Sequence[Spec], plan: Plan, lock_of: Callable[[Spec], Lock] | None = None) -> Iterator[Run]:
    """One after another. While one runs, the next is built or, if it is built, its libraries are imported."""
    require_runner()
    lock_of = lock_of or (lambda spec: lock_for(spec, plan.corpus, plan.for_environment(spec).outline))
    jobs = [_Job(spec, plan, lock_of) for spec in specs]
    announce_downloads(job.lock for job in jobs if job.lock)
    with contextlib.ExitStack() as unfinished:
        for job in jobs:
            unfinished.enter_context(job.resources)
        for number, (job, following) in enumerate(itertools.zip_longest(jobs, jobs[1:]), start=1):
            tell(f"[{number}/{len(jobs)}] {job.spec.name}")
            job.open()
            if following:
                following.prepare()
            yield job.run()


class _Job:
    """One environment on its way through these steps. After a step has failed, the rest do nothing."""

    def __init__(self, spec: Spec, plan: Plan, lock_of: Callable[[Spec], Lock]) -> None:
        self.spec, self.resources = spec, contextlib.ExitStack()
        self.lock: Lock | None = None
        self._plan = plan.only(spec.name) if is_for_one_case(spec, plan.corpus) else plan.for_environment(spec)
        self._builder: subprocess.Popen[bytes] | None = None
        self._workspace: Workspace | None = None
        self._failure: Exception | None = None
        with self._noting_failure():
            self.lock = lock_of(spec)

    def prepare(self) -> None:
        if self.lock and not is_built(self.lock):
            tell(f"Building {self.spec.name} meanwhile.")
            self._builder = self.resources.enter_context(building(self.lock))
        else:
            self.open()

    def open(self) -> None:
        if self._builder:
            self._builder.wait()
        if self.lock and not (self._workspace or self._failure):
            with self._noting_failure():
                environment = self.resources.enter_context(provide(self.lock))
                workspace = self.resources.enter_context(open_workspace(self._plan.corpus, environment))
                self.resources.enter_context(server_for(workspace, self._plan))
                self._workspace = workspace

    def run(self) -> Run:
        with self._noting_failure(), self.resources:
            if self._workspace:
                return run_in(self._workspace, self._plan)
        return self._not_run()

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (CouldNotRun, OSError) as error:
            self._failure = error

    def _not_run(self) -> Run:
        spec, impossible = self.lock.spec if self.lock else self.spec, isinstance(self._failure, Impossible)
        tell(f"{spec.name}: {'impossible' if impossible else 'could not run'}")
        info = RunInfo(
            name=spec.name, python=spec.python or "", packages={} if self.lock else spec.pins, date=spec.date
        )
        outcome = _IMPOSSIBLE if impossible else _UNUSABLE
        info = info.model_copy(update={"impossible" if impossible else "error": str(self._failure)})
        results = [
            Result.of_law(cell, {}, outcome) if isinstance(cell, LawCell) else Result.of(cell, {}, outcome)
            for cell in self._plan.outline
        ]
        cases, laws = ("unknown" if part else None for part in (self._plan.cells, self._plan.laws))
        return self._plan.run_of(info, results, cases=cases, laws=laws)
