"""Find the mutants that change a training run, and then those of them after which a verdict changes."""

import itertools
import math
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mutations import Mutant
from workers import Worker, Workers, witnesses_of

from torchrepro.corpus.cases import Cell, Corpus
from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.verdicts import Verdict
from torchrepro.errors import CouldNotRun
from torchrepro.system.console import tell

Reach = list[tuple[Cell | LawCell, frozenset[int]]]
"""The cells that are as expected with no mutant on, each with the mutants that it runs into."""


@dataclass(frozen=True)
class Bug:
    """A mutant that changes what a witness sees."""

    mutant: Mutant
    witness: str
    silent: bool


def bugs_among(workers: Workers, mutants: Sequence[Mutant], wanted: int, tally: Counter[str]) -> list[Bug]:
    """The first of one library's, in the order in which they were drawn. `tally` counts those that were set aside."""

    def sound(worker: Worker, witness: str) -> tuple[Any, frozenset[int]]:
        worker.turn_on(None)
        first, second = worker.observe(witness), worker.observe(witness)
        if isinstance(first, str) or not same(first, second):
            raise CouldNotRun(
                f"With no mutant on, {witness} {'gave ' + first if isinstance(first, str) else 'varies'}."
            )
        return first, worker.reached()

    def as_bug(worker: Worker, mutant: Mutant) -> Bug | None:
        worker.turn_on(mutant)
        for witness, (expected, reached) in baseline.items():
            if mutant.number in reached and not same(seen := worker.observe(witness), expected):
                return Bug(mutant, witness, silent=not isinstance(seen, str))
        return None

    witnesses = witnesses_of(mutants[0].library)
    baseline = dict(zip(witnesses, workers.map(sound, witnesses), strict=True))
    executed = frozenset[int]().union(*(reached for _, reached in baseline.values()))
    candidates, bugs = (mutant for mutant in mutants if mutant.number in executed), list[Bug]()
    while some := list(itertools.islice(candidates, wanted - len(bugs))):
        found = list(workers.map(as_bug, some))
        tally[mutants[0].library] += found.count(None)
        bugs += filter(None, found)
    return bugs


def same(seen: Any, expected: Any) -> bool:
    """But for rounding."""
    if isinstance(seen, list) and isinstance(expected, list):
        return len(seen) == len(expected) and all(map(same, seen, expected))
    if isinstance(seen, int | float) and isinstance(expected, int | float):
        return math.isclose(seen, expected, rel_tol=1e-3, abs_tol=1e-6)
    return bool(seen == expected)


def measure_reach(workers: Workers, corpus: Corpus) -> Reach:
    def run(worker: Worker, cells: Sequence[Cell | LawCell]) -> Reach:
        worker.turn_on(None)
        results = worker.run(cells)
        for result in results:
            if result.verdict.surprising:
                tell(f"Left out, since it surprises with no mutant on: {result.id}")
        pairs = zip(cells, results, strict=True)
        return [(cell, worker.reached(cell)) for cell, result in pairs if result.verdict == Verdict.EXPECTED]

    workers.first.turn_on(None)
    processes: list[Sequence[Cell | LawCell]] = [[cell] for cell in corpus.select()]
    processes += workers.first.laws.list_cells(jobs=1).batches()
    return [pair for pairs in workers.map(run, processes) for pair in pairs]


def caught_by(worker: Worker, bug: Bug, reach: Reach, seconds: float) -> str | None:
    """The first cell whose verdict changes. A skip counts, as it does in a run: the record has that cell as judged."""
    worker.turn_on(bug.mutant)
    deadline = time.monotonic() + seconds
    for cell in _varied([pair for pair in reach if bug.mutant.number in pair[1]]):
        if worker.run([cell])[0].verdict != Verdict.EXPECTED:
            return cell.id
        if time.monotonic() > deadline:
            break
    return None


def _varied(reach: Reach) -> Iterator[Cell | LawCell]:
    """Each case and law in turn, and first those of its cells that take different paths through the libraries."""
    turns, paths, ranked = Counter[str](), Counter[object](), []
    for cell, reached in random.Random(0).sample(reach, len(reach)):
        owner = cell.law.id if isinstance(cell, LawCell) else "cases"
        paths[owner, reached] += 1
        turns[f"{owner} {paths[owner, reached]}"] += 1
        ranked.append((paths[owner, reached] ** 2 * turns[f"{owner} {paths[owner, reached]}"], cell))
    return (cell for _, cell in sorted(ranked, key=lambda pair: pair[0]))
