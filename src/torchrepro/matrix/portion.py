"""What one machine does with the cells of a plan: which it runs, in what order, and which it leaves out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from torchrepro.corpus.cases import Cell
from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.versions import Versions, unmet
from torchrepro.matrix.durations import Durations
from torchrepro.matrix.plan import Plan
from torchrepro.matrix.shards import digest_of, divide
from torchrepro.results.runs import Result


@dataclass(frozen=True)
class Portion:
    ids: set[str]
    """The cells for which this run gives a result."""
    left_out: set[str]
    """Those of them that no change can reach."""
    order: list[str]
    """The processes to start, longest first."""
    digest: str | None
    """Of the division into shards."""

    def runs(self, cell: Cell | LawCell) -> bool:
        return cell.id in self.ids and cell.id not in self.left_out

    def complete(self, cells: Sequence[Cell | LawCell], results: Sequence[Result]) -> list[Result]:
        """In the order of the cells, and with a result for each that was left out."""
        by_id = {result.id: result for result in results}
        return [by_id[c.id] if self.runs(c) else Result.of_left_out(c) for c in cells if c.id in self.ids]


def portion_of(plan: Plan, cells: Sequence[Cell | LawCell], versions: Versions) -> Portion:
    durations = Durations(plan.corpus)
    left_out = {cell.id for cell in cells if plan.changes and not plan.changes.can_reach(cell)}
    wanted = [cell for cell in cells if cell.id not in left_out]
    obstacles = {needs: unmet(needs, versions) for needs in {cell.needs for cell in wanted}}
    seconds = {cell.process: 0 if obstacles[cell.needs] else durations[cell.process] for cell in wanted}
    ids, digest = {cell.id for cell in cells}, None
    if plan.shard:
        pieces: Counter[str] = Counter()
        for piece, process in sorted({(_piece(cell), cell.process) for cell in cells}):
            pieces[piece] += round(10 * seconds.get(process, 0))
        by_piece = divide(pieces, plan.shard.count)
        shards = {cell.id: by_piece[_piece(cell)] for cell in cells}
        ids, digest = {name for name in ids if shards[name] == plan.shard.index}, digest_of(shards, plan.corpus)
    processes = dict.fromkeys(cell.process for cell in wanted if cell.id in ids)
    return Portion(ids, left_out & ids, sorted(processes, key=lambda process: -seconds[process]), digest)


def _piece(cell: Cell | LawCell) -> str:
    """What stays together in one shard."""
    return cell.case.id if isinstance(cell, Cell) else cell.process
