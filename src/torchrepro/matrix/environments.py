"""Which environments a matrix has: those of ci/matrix.toml, or every combination of some versions."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from packaging.requirements import Requirement

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.requirements import is_pin, parse_requirement
from torchrepro.corpus.spec import Spec
from torchrepro.environments.arguments import today
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.errors import BadInput
from torchrepro.matrix.plan import Plan
from torchrepro.matrix.shards import divide
from torchrepro.system.subprocesses import require_runner


def matrix_environments(plan: Plan, names: Sequence[str], crosses: Sequence[str], common: Spec) -> list[Spec]:
    if crosses or common.arguments():
        if names:
            raise BadInput("--env names locked environments, and does not go with --cross, --with or --as-of.")
        return _crossed(crosses, common)
    matrix, cases = MatrixFile(plan.corpus), {cell.case.id for cell in plan.cells}
    chosen = matrix.select(names, cases)
    for name in chosen:
        if name not in (*matrix.entries, *cases):
            raise BadInput(f"--env {name} is for that case alone, which is not among those named.")
    if plan.shard:  # The environment of one case is built by one shard.
        own = divide({name: 1 for name in chosen if name not in matrix.entries}, plan.shard.count)
        chosen = [name for name in chosen if own.get(name, plan.shard.index) == plan.shard.index]
    return [replace(common, name=name, locked=True, laws=matrix.entries.get(name, common).laws) for name in chosen]


def is_for_one_case(spec: Spec, corpus: Corpus) -> bool:
    """A case's own environment has the name of that case."""
    return spec.locked and spec.name not in MatrixFile(corpus).entries


def _crossed(crosses: Sequence[str], common: Spec) -> list[Spec]:
    """Each combination has the companions of its own date."""
    from torchrepro.environments.resolve.by_date import first_day_of  # Slow to import.

    require_runner()
    axes = [_read_cross(text) for text in crosses]
    first_day_of([*common.packages, *itertools.chain(*axes)])  # Refuses a misspelt name or version before any work.
    return [
        replace(
            common,
            name="+".join(str(pin).replace("==", "-") for pin in pins) or common.name,
            packages=(*pins, *common.packages),
            date=common.date or first_day_of(pins or common.packages) or today(),
        )
        for pins in itertools.product(*axes)
    ]


def _read_cross(text: str) -> list[Requirement]:
    name, _, versions = text.partition("=")
    try:
        pins = [parse_requirement(f"{name}=={version}") for version in dict.fromkeys(versions.lstrip("=").split(","))]
    except ValueError:
        pins = []
    if not pins or not all(map(is_pin, pins)):
        raise BadInput(f"--cross: {text!r} is not a package and its versions, such as peft=0.21.3,0.22.0.")
    return pins
