"""Run the chosen laws in one environment: list the subjects, give each a process, and judge the outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from packaging.requirements import Requirement

from torchrepro.corpus.cases import libraries_of
from torchrepro.corpus.law_selection import LawSelection
from torchrepro.corpus.laws import VACUOUS, LawCell
from torchrepro.corpus.outcomes import Outcome
from torchrepro.corpus.versions import unmet
from torchrepro.errors import BadInput, suggest
from torchrepro.matrix.pool import for_each
from torchrepro.results.files import read_law_record
from torchrepro.results.runs import Result
from torchrepro.runner.laws import NOT_LISTED, LawRunner
from torchrepro.runner.settings import Isolation, Settings
from torchrepro.runner.workspace import Workspace

_CONFIRMED_FRESH = 4
"""One bug can surprise on a thousand subjects, and a new interpreter takes seconds. So many in a row must agree."""


@dataclass
class Listed:
    """The cells of a selection in one environment."""

    cells: list[LawCell] = field(default_factory=list)
    obstacles: dict[str, Outcome] = field(default_factory=dict)
    """By cell, for those that cannot run."""
    subjects: dict[str, list[str]] = field(default_factory=dict)
    """By listing."""

    def batches(self, *, each_alone: bool = False) -> list[list[LawCell]]:
        """The cells of each process."""
        batches: dict[str, list[LawCell]] = {}
        for cell in self.cells:
            if cell.id not in self.obstacles:
                batches.setdefault(cell.id if each_alone else cell.process, []).append(cell)
        return list(batches.values())


class LawsInEnvironment:
    def __init__(
        self, workspace: Workspace, selection: LawSelection, settings: Settings, *, anew: bool = False
    ) -> None:
        """With `anew`, the record is about to be replaced, and a subject that it has may be lost without a surprise."""
        self.runner, self._selection = LawRunner(workspace, settings), selection
        self._versions, self._agreed = workspace.environment.versions, 0
        names = () if anew else (workspace.environment.name, "latest")
        self._record = next(filter(None, (read_law_record(selection.laws.corpus, name) for name in names)), None)
        self._judged = {each.id for each in self._record.results if each.outcome.is_judged} if self._record else set()

    def list_cells(self, jobs: int | None = None) -> Listed:
        outline, listed = self._selection.outline, Listed()
        usable = [cell for cell in outline if not unmet(cell.needs, self._versions)]
        listings = list({cell.listings[0].id: cell.listings[0] for cell in usable}.values())
        answers = for_each(self.runner.workspace, listings, self.runner.subjects, jobs, "kinds of subjects")
        offered = {listing.id: answer for listing, answer in zip(listings, answers, strict=True)}
        for whole in outline:
            listing = whole.listings[0]
            subjects = self.runner.run(whole) if unmet(whole.needs, self._versions) else offered[listing.id]
            if isinstance(subjects, Outcome):
                listed.cells.append(whole)
                listed.obstacles[whole.id] = subjects
                continue
            listed.subjects[listing.id] = [name for name in subjects if f"-{VACUOUS}" not in name]
            recorded = (self._record.subjects or {}).get(listing.id, []) if self._record else []
            lost = [replace(whole, subject=name) for name in recorded if name not in subjects]
            lost = [cell for cell in lost if self._ran_before(cell)]
            listed.obstacles |= {cell.id: NOT_LISTED for cell in lost}
            listed.cells += filter(self._selection.takes, [*(replace(whole, subject=name) for name in subjects), *lost])
        _refuse_twins(listed.cells)
        return listed

    def require_named_subjects(self, listed: Listed) -> None:
        for pattern in dict.fromkeys(filter(None, (choice.subjects for choice in self._selection.choices))):
            choices = [choice for choice in self._selection.choices if choice.subjects == pattern]
            known = [name for names in listed.subjects.values() for name in names]
            if known and not any(choices[0].takes(name) for name in [*known, *(cell.subject for cell in listed.cells)]):
                raise BadInput(f"This environment has no subject {pattern!r}. {suggest(pattern, known)}")

    def run_all(self, listed: Listed, order: Sequence[str], jobs: int | None = None) -> list[Result]:
        """`order` is that in which to start the processes."""
        places = {process: place for place, process in enumerate(order)}
        batches = listed.batches(each_alone=self.runner.settings.isolation == Isolation.FRESH)
        batches.sort(key=lambda batch: places[batch[0].process])
        done = for_each(self.runner.workspace, batches, self.run_batch, jobs, "processes of laws")
        results = {result.id: result for batch in done for result in batch}
        return [results.get(cell.id) or self.judge(cell, listed.obstacles[cell.id]) for cell in listed.cells]

    def run_batch(self, cells: Sequence[LawCell]) -> list[Result]:
        outcomes = self.runner.run_together(cells)
        return [self._confirmed(cell, outcome, len(cells) == 1) for cell, outcome in zip(cells, outcomes, strict=True)]

    def judge(self, cell: LawCell, outcome: Outcome) -> Result:
        lost = not outcome.kind.is_judged and self._ran_before(cell)
        return Result.of_law(cell, self._versions, outcome, ran_before=lost)

    def _confirmed(self, cell: LawCell, outcome: Outcome, ran_alone: bool) -> Result:
        """Another law in the process, or preloading, may have caused a surprise. So it must show without them."""
        result = self.judge(cell, outcome)
        fresh = self._agreed < _CONFIRMED_FRESH and self.runner.settings.isolation != Isolation.FRESH
        if not result.verdict.surprising or (ran_alone and not fresh and not self.runner.workspace.trace):
            return result
        again = self.runner.run(cell, fresh=fresh)
        if (again.kind, again.name) == (outcome.kind, outcome.name):
            self._agreed += fresh
            return self.judge(cell, again)
        self._agreed = 0
        note = f"Run again {'fresh' if fresh else 'alone'}. At first it gave: {outcome}"
        return self.judge(cell, again).model_copy(update={"note": note})

    def _ran_before(self, cell: LawCell) -> bool:
        """In the record, on versions that are no newer than these."""
        if self._record is None or cell.id not in self._judged:
            return False
        then = self._record.environment.versions
        return not unmet((Requirement(f"{n}>={then[n]}") for n in libraries_of([cell]) if n in then), self._versions)


def _refuse_twins(cells: Sequence[LawCell]) -> None:
    first: dict[str, LawCell] = {}
    for cell in cells:
        if (other := first.setdefault(cell.id, cell)) is not cell:
            raise BadInput(
                f"{cell.listings[0].path}: the subject {cell.subject!r} is taken by {other.listings[0].path}."
            )
