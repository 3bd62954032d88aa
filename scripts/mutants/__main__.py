"""Score the cases and the laws on one-line bugs in peft, transformers, accelerate and Lightning."""

import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from mutations import TRAINING_PATHS
from scoring import Bug, bugs_among, caught_by, measure_reach
from workers import mutated_copy, open_workers

from torchrepro.corpus.cases import Corpus
from torchrepro.environments.arguments import read_spec
from torchrepro.environments.choose import open_environment
from torchrepro.errors import TorchreproError
from torchrepro.system.console import shortened, tell
from torchrepro.system.subprocesses import cores


def main(
    seed: Annotated[int, typer.Option(help="Another seed draws other mutants.")] = 1,
    count: Annotated[int, typer.Option(min=1, help="How many for each library.")] = 26,
    seconds: Annotated[float, typer.Option(min=1, help="After so long, a mutant counts as missed.")] = 60,
) -> None:
    corpus, set_aside = Corpus(), Counter[str]()
    with open_environment(read_spec("latest"), corpus) as latest, tempfile.TemporaryDirectory() as folder:
        environment, mutants = mutated_copy(latest, Path(folder), seed)
        with open_workers(corpus, environment, cores()) as workers:
            bugs: list[Bug] = []
            for library in TRAINING_PATHS:
                tell(f"Looking for {count} mutants of {library} that change a training run.")
                bugs += bugs_among(workers, [each for each in mutants if each.library == library], count, set_aside)
            tell("Running every case and law with no mutant on, to see which lines each reaches.")
            reach, caught = measure_reach(workers, corpus), dict[Bug, bool]()
            cells = workers.map(lambda worker, bug: caught_by(worker, bug, reach, seconds), bugs)
            for bug, cell in zip(bugs, cells, strict=True):
                caught[bug] = bool(cell)
                _print_bug(bug, cell)
    print(f"\nSeed {seed}.\n\n| library | caught | of the silent ones | set aside |\n|---|---|---|---|")
    for name in (*TRAINING_PATHS, "all"):
        own = [bug for bug in bugs if name in (bug.mutant.library, "all")]
        shares = (
            f"{sum(map(caught.__getitem__, some))} of {len(some)}" for some in (own, [b for b in own if b.silent])
        )
        print(f"| {name} | {' | '.join(shares)} | {set_aside.total() if name == 'all' else set_aside[name]} |")


def _print_bug(bug: Bug, cell: str | None) -> None:
    mutant, effect = bug.mutant, "silently changes" if bug.silent else "breaks"
    print(f"{mutant.file}:{mutant.line} {effect} {bug.witness}: {f'caught by {cell}' if cell else 'MISSED'}")
    print(f"  - {shortened(mutant.before, 300)}\n  + {shortened(mutant.after, 300)}", flush=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        typer.run(main)
    except TorchreproError as error:
        raise SystemExit(f"error: {error}") from None
