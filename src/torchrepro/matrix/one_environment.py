"""Run the cells of a plan in one environment."""

import contextlib
import time

from torchrepro.corpus.spec import Spec
from torchrepro.environments.choose import open_environment
from torchrepro.environments.environment import Environment
from torchrepro.errors import CouldNotRun
from torchrepro.matrix.laws import LawsInEnvironment
from torchrepro.matrix.one_cell import run_cell
from torchrepro.matrix.plan import Plan
from torchrepro.matrix.pool import for_each
from torchrepro.results.runs import Result, Run, RunInfo, tally
from torchrepro.runner.gpus import find_gpus
from torchrepro.runner.variants import runs_fresh
from torchrepro.runner.workspace import Workspace, served_workspace
from torchrepro.system.console import tell


def run_environment(spec: Spec, plan: Plan) -> Run:
    with open_environment(spec, plan.corpus, plan.outline) as environment, ready_for(plan, environment) as workspace:
        return run_in(workspace, plan, refuse_unknown_subjects=True)


def ready_for(plan: Plan, environment: Environment) -> contextlib.AbstractContextManager[Workspace]:
    forked = (cell.case.id for cell in plan.cells if not runs_fresh(cell.case, plan.settings))
    return served_workspace(plan.corpus, environment, dict.fromkeys(forked), plan.settings.limits)


def run_in(workspace: Workspace, plan: Plan, *, refuse_unknown_subjects: bool = False) -> Run:
    """The cases go first, so that nothing which the server imports for a law can change them."""
    environment = workspace.environment
    if plan.required_gpus and (found := len(find_gpus(environment.executable) or ())) < plan.required_gpus:
        raise CouldNotRun(f"{plan.required_gpus} GPUs are required, and the torch of {environment.name} finds {found}.")
    results = _run_cases(workspace, plan) if plan.cells else []
    gpus = find_gpus(environment.executable) if any(result.device for result in results) else None
    run = plan.run_of(RunInfo.of(environment), results, gpus or ())
    if not plan.laws:
        return run
    started, laws = time.monotonic(), LawsInEnvironment(workspace, plan.laws, plan.settings, anew=plan.record)
    listed = laws.list_cells(plan.jobs)
    if refuse_unknown_subjects:
        laws.require_named_subjects(listed)
    of_laws = laws.run_all(listed, plan.jobs)
    what = "a sample of the laws" if plan.laws.sample else "laws"
    tell(f"{environment.name}, {what}: {tally(of_laws) or 'no subject fits'} ({time.monotonic() - started:.0f} s)")
    return run.model_copy(update={"subjects": listed.subjects, "results": results + of_laws})


def _run_cases(workspace: Workspace, plan: Plan) -> list[Result]:
    started = time.monotonic()
    # Those that need no server go first, and so run while it imports.
    cells = sorted(plan.cells, key=lambda cell: not cell.case.file.fresh)
    done = for_each(workspace, cells, lambda cell: run_cell(workspace, cell, plan.settings), plan.jobs)
    by_id = {result.id: result for result in done}
    tell(f"{workspace.environment.name}: {tally(done)} ({time.monotonic() - started:.0f} s)")
    return [by_id[cell.id] for cell in plan.cells]
