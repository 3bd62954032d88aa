"""Differences in which parameters there are, which of them train, and how they start."""

import math
from collections.abc import Iterator
from typing import TypeVar

from torchrepro.compare.findings import Difference, Findings, ProcessPair, StepPair, listed, numbers, shape_text
from torchrepro.compare.recorder.pairing import pair_names
from torchrepro.compare.recording import Process, Step
from torchrepro.compare.tolerance import SINGLE, distance, epsilon, norm, relative

V = TypeVar("V")


def with_old_names(old: Process, new: Process) -> Process:
    pairs = pair_names(*({name: weight.shape for name, weight in each.weights.items()} for each in (old, new)))

    def keyed(values: dict[str, V]) -> dict[str, V]:
        return {pairs.get(name, name): value for name, value in values.items()}

    def renamed(step: Step) -> Step:
        groups = [each.model_copy(update={"weights": [pairs.get(n, n) for n in each.weights]}) for each in step.groups]
        fields = {key: keyed(getattr(step, key)) for key in ("moved", "gradients", "updates")}
        final = None if step.final_gradients is None else keyed(step.final_gradients)
        switched = [pairs.get(name, name) for name in step.switched]
        return step.model_copy(update={**fields, "final_gradients": final, "groups": groups, "switched": switched})

    return new.model_copy(update={"weights": keyed(new.weights), "steps": list(map(renamed, new.steps))})


def parameter_differences(pair: ProcessPair) -> Iterator[Difference]:
    """A model that is not trained, such as a teacher, counts only by what it does to the loss."""
    old, new = pair.old.weights, pair.new.weights
    gone, added = _trained_models_parameters(pair.old, pair.new), _trained_models_parameters(pair.new, pair.old)
    shared = [name for name in old if name in new and not old[name].is_buffer]
    reshaped = [name for name in shared if math.prod(old[name].shape) != math.prod(new[name].shape)]
    reshaped += [name for name in shared if old[name].shape != new[name].shape and name not in reshaped]
    if names := [*added, *gone, *reshaped]:
        parts = [f"{listed(added)} {'is' if len(added) == 1 else 'are'} new"] * bool(added)
        parts += [f"{listed(gone)} {'is' if len(gone) == 1 else 'are'} gone"] * bool(gone)
        for name in reshaped[:1]:
            more = f", and {len(reshaped) - 1} more have other shapes" * (len(reshaped) > 1)
            parts.append(f"{name} is {shape_text(new[name].shape)} where it was {shape_text(old[name].shape)}{more}")
        before, after = (sum(math.prod(w.shape) for w in side.values() if not w.is_buffer) for side in (old, new))
        step = min((new.get(name) or old[name]).step for name in names)
        text = f"The parameters are others: {'; '.join(parts)}."
        yield Difference(
            "parameters", "set", step, names, text, f"{before} numbers", f"{after} numbers", form=tuple(names)
        )
    if names := [name for name in shared if old[name].dtype != new[name].dtype]:
        was, now = old[names[0]], new[names[0]]
        text = f"{listed(names)} {'is' if len(names) == 1 else 'are'} {now.dtype}, and not {was.dtype} as before."
        yield Difference("parameters", "dtype", was.step, names, text, was.dtype, now.dtype, form=(now.dtype, *names))


def _trained_models_parameters(side: Process, other: Process) -> list[str]:
    """Those that the other side lacks. A step that only one side reached cannot be compared."""
    steps = min(len(side.steps), len(other.steps))
    trained = {name for step in side.steps[:steps] for group in step.groups for name in group.weights}
    models = {side.weights[name].model for name in trained if name in side.weights}
    own = ((name, each) for name, each in side.weights.items() if name not in other.weights and each.step < steps)
    return [name for name, each in own if each.model in models and not each.is_buffer]


def initial_difference(pair: ProcessPair) -> Difference | None:
    old, new = pair.old.weights, pair.new.weights
    held = {name for step in pair.old.steps for group in step.groups for name in group.weights}
    shares = {
        name: relative(was.initial, new[name].initial)
        for name, was in old.items()
        if name in new and was.shape == new[name].shape
        # A copy that is first seen later, such as an average, has drifted with the run unless that was on the track.
        if not was.step or name in held or new[name].is_set
    }
    # An initialiser such as an orthogonal one computes, and so rounds.
    names = [
        name
        for name, share in shares.items()
        if share > max(1e3 * SINGLE, 2 * epsilon(old[name].dtype, new[name].dtype))
    ]
    if not names:
        return None
    step = min(old[name].step for name in names)

    def spreads(name: str) -> tuple[float, float]:
        root = math.sqrt(math.prod(old[name].shape))
        return norm(old[name].initial) / root, norm(new[name].initial) / root

    def is_rescaled(name: str) -> bool:
        """By more than another draw from the same distribution would explain."""
        return not math.isclose(*spreads(name), rel_tol=min(0.9, 0.15 + 5 / math.sqrt(math.prod(old[name].shape))))

    rescaled = list(filter(is_rescaled, names))
    names = [*rescaled, *(name for name in names if name not in rescaled)]
    was, now = numbers(*spreads(names[0]))
    verb = "starts" if len(names) == 1 else "start"
    text = f"{listed(names)} {verb} from other values, with a root mean square of {now} where it was {was}."
    if len(names) > 1 and not rescaled:
        text = f"{listed(names)} start from other values of about the same size ({now} where it was {was})."
    return Difference("initial_weights", "", step, names, text, was, now, pair.old.rank, form=tuple(sorted(names)))


def trainable_difference(processes: ProcessPair, pair: StepPair) -> Difference | None:
    def trains(process: Process, step: Step, name: str) -> bool:
        return process.weights[name].trainable != (name in step.switched)

    held = [name for step in (pair.old, pair.new) for group in step.groups for name in group.weights]
    held = [name for name in dict.fromkeys(held) if name in processes.old.weights and name in processes.new.weights]
    names = [name for name in held if trains(processes.old, pair.old, name) != trains(processes.new, pair.new, name)]
    frozen = [name for name in names if trains(processes.old, pair.old, name)]
    thawed = [name for name in names if name not in frozen]
    if not names:
        return None
    parts = [f"{listed(frozen)} no longer {'trains' if len(frozen) == 1 else 'train'}"] * bool(frozen)
    parts += [f"{listed(thawed)} now {'trains, and was' if len(thawed) == 1 else 'train, and were'} frozen"] * bool(
        thawed
    )
    values = ("trainable", "frozen") if frozen else ("frozen", "trainable")
    text = f"{'; '.join(parts)}."
    return Difference("parameters", "trainable", pair.number, names, text, *values, pair.rank, form=tuple(names))


def moved_difference(processes: ProcessPair, pair: StepPair, findings: Findings) -> Difference | None:
    """What changed the weights between two steps: running statistics, an average, a clamp, or loading."""
    old, new = processes.old.weights, processes.new.weights
    follows_forward = findings.of("parameters", "data", "mode", "randomness", "loss", "steps") or findings.unjudged
    shares = {}
    for name in {**pair.old.moved, **pair.new.moved}:
        if name in old and name in new and old[name].shape == new[name].shape:
            if (old[name].is_buffer and follows_forward) or max(old[name].step, new[name].step) >= pair.number:
                continue
            (size, before), (other, after) = (side.moved.get(name, (0, None)) for side in (pair.old, pair.new))
            gap, size = distance(before, after), max(size, other)
            rounding = max(findings.tolerance.limit("output"), 4 * epsilon(old[name].dtype, new[name].dtype))
            # Left to drift, a bias before a norm layer follows its gradient's rounding, and the mean goes with it.
            gap -= 0 if pair.new.on_track else max(norm(before), norm(after)) / 4
            # A running mean of centred values is all rounding.
            if gap > rounding * (size + old[name].is_buffer * math.sqrt(min(4096, math.prod(old[name].shape))) / 10):
                shares[name] = gap / (size or gap)
    if not shares:
        return None
    names, first = list(shares), next(iter(shares))
    was, now = numbers(*(norm(side.moved.get(first, (0, None))[1]) for side in (pair.old, pair.new)))
    text = f"Outside the optimizer, {listed(names)} changed by {now} where it was {was}."
    if not old[first].is_buffer and shares[first] > 0.3:
        return Difference("initial_weights", "later", pair.number, names, text, was, now, pair.rank, form=tuple(names))
    return Difference("update", "outside", pair.number, names, text, was, now, pair.rank, size=shares[first])
