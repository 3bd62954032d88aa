"""The one operation behind every view: run a cell in an environment, and judge the outcome."""

from dataclasses import replace

from torchrepro.corpus.cases import Cell
from torchrepro.results.runs import Result
from torchrepro.runner.settings import Isolation, Settings
from torchrepro.runner.variants import run_variant, runs_fresh
from torchrepro.runner.workspace import Workspace


def run_cell(workspace: Workspace, cell: Cell, settings: Settings) -> Result:
    versions = workspace.environment.versions
    outcome = run_variant(workspace, cell, settings)
    result = Result.of(cell, versions, outcome, settings.device)
    if not result.verdict.surprising or (runs_fresh(cell.case, settings) and not workspace.trace):
        return result
    # Preloading and tracing can change behaviour, so a surprise counts only if a fresh interpreter shows it too.
    fresh = run_variant(workspace, cell, replace(settings, isolation=Isolation.FRESH), again=True)
    differs = (fresh.kind, fresh.name) != (outcome.kind, outcome.name)
    note = f"Run again fresh. Forked, it gave: {outcome}" if differs else None
    return Result.of(cell, versions, fresh, settings.device).model_copy(update={"note": note})
