"""Symptoms of how the ranks work together."""

import math
from collections.abc import Iterator, Sequence

from torchrepro.diagnose.observer.facts import Facts, Moment
from torchrepro.diagnose.symptoms.symptom import Sign, across_processes, symptom
from torchrepro.diagnose.symptoms.weights import parameters

_APART = 0.01
"""Of an update. Different processors may round it differently."""


def _pairs_of_ranks(processes: Sequence[Facts]) -> Iterator[tuple[Facts, Facts]]:
    """Rank 0 with each other rank, of the first training."""
    trained = {each.rank: each for each in reversed(processes) if each.ranks > 1 and each.steps}
    return ((trained[0], each) for rank, each in sorted(trained.items()) if rank and 0 in trained)


def _differ(one: list[float], other: list[float]) -> bool:
    return len(one) == len(other) > 0 and math.dist(one, other) > _APART * max(one[0], other[0])


@across_processes(
    "ranks_part", "Wrap the model in DDP, and run every forward pass through the wrapper.", ("not_finite",)
)
def ranks_part(processes: Sequence[Facts]) -> Sign | None:
    """Ranks that start from different weights may each hold a part of the model, and ranks that meet again are fine."""
    for first, other in _pairs_of_ranks(processes):
        ours, theirs = parameters(first), parameters(other)
        if set(first.wrappers) - {"DDP"} or first.is_sharded or ours.keys() != theirs.keys():
            continue
        names = [name for name, each in ours.items() if each.is_held and each.latest != theirs[name].latest]
        steps = list(zip(first.steps, other.steps, strict=False))
        apart = [number for number, (a, b) in enumerate(steps) if _differ(a.update, b.update)]
        started_alike = all(each.initial == theirs[name].initial for name, each in ours.items())
        meet_again = any(a.weights == b.weights for a, b in steps[min(apart, default=0) + 1 :])
        if names and apart and not meet_again and (started_alike or first.wrappers):
            at = Moment(apart[0], steps[apart[0]][0].pass_place, names)
            return Sign(f"Ranks 0 and {other.rank} take different steps, so each trains a model of its own.", at)
        if names and not (started_alike or first.wrappers):
            text = f"Ranks 0 and {other.rank} start from different weights, and nothing makes them equal."
            return Sign(text, Moment(0, steps[0][0].pass_place, names), is_certain=False)
    return None


@across_processes("ranks_get_same_batch", "Give the loader a DistributedSampler, or each rank a seed of its own.")
def ranks_get_same_batch(processes: Sequence[Facts]) -> Sign | None:
    """Tensor parallelism needs the same batch, so only DDP counts."""
    for first, other in _pairs_of_ranks(processes):
        batches = [(a.batch, b.batch) for a, b in zip(first.steps, other.steps, strict=False) if a.batch is not None]
        if "DDP" in first.wrappers and batches and all(a == b for a, b in batches):
            text = f"Ranks 0 and {other.rank} get the same batch in every step, so the second adds nothing."
            return Sign(text, Moment(0, first.steps[0].pass_place))
    return None


@symptom("no_sync_has_no_effect", "Put the forward pass inside no_sync too.")
def no_sync_has_no_effect(facts: Facts) -> Sign | None:
    text = "no_sync surrounds the backward pass alone, so DDP averages the gradients all the same."
    return Sign(text, facts.backward_alone_unsynced) if facts.backward_alone_unsynced else None
