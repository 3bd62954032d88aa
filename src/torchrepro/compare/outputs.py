"""Differences in what the forward passes give: the first layer that parts, the random numbers, and the loss."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from torchrepro.compare.findings import Difference, Findings, StepPair, listed, numbers, percent
from torchrepro.compare.inputs import one_sided_inputs, shared_passes
from torchrepro.compare.recording import ForwardPass, RandomState, Step, Summary
from torchrepro.compare.tolerance import Tolerance, relative, relative_gap, total_norm


@dataclass(frozen=True)
class Parting:
    """The first layer whose output differs, in a pass whose last output differs too."""

    name: str
    share: float
    position: int
    """Of its pass, among those that both runs have."""
    drew: bool
    """Random numbers were drawn since the layer before it."""
    was_shifted: bool
    """The random state differed when its pass began."""
    states_agree: bool


def first_parting(pair: StepPair, findings: Findings) -> Parting | None:
    found = None
    states = pair.old.random, pair.new.random
    for position, (old, new) in enumerate(shared_passes(pair)):
        states = (old.random, new.random) if old.random is not None and new.random is not None else states
        was_shifted, first, differs = states[0] != states[1], None, False
        theirs = dict(_layers(new))
        for key, (was, old_state) in _layers(old):
            if key in theirs:
                now, new_state = theirs[key]
                share = relative(was, now)
                findings.note_distance("output", key[0], pair.number, share)
                if differs := findings.tolerance.exceeds("output", share):
                    drew = (old_state, new_state) != states
                    first = first or Parting(key[0], share, position, drew, was_shifted, old_state == new_state)
                states = old_state, new_state
        found = found or (first if differs else None)
    return found


def _layers(forward: ForwardPass) -> Iterator[tuple[tuple[str, int, int], tuple[Summary, RandomState]]]:
    calls: Counter[str] = Counter()
    for name, size, summary, state in forward.layers:
        calls[name] += 1
        yield (name, calls[name], size), (summary, state)


def loss_gap(pair: StepPair) -> float:
    """A loss may be near zero while its terms and its gradient are not."""
    terms = sum(abs(loss) for loss, _ in pair.old.losses)
    return relative_gap(pair.old.loss, pair.new.loss, max(terms, total_norm(pair.old.gradients.values()) / 100))


def common_factor(pair: StepPair, tolerance: Tolerance) -> float | None:
    """The one number by which the loss and most gradients have been multiplied, if there is one."""
    if not (pair.old.loss and math.isfinite(factor := pair.new.loss / pair.old.loss)):
        return None
    old, new = pair.old.gradients, pair.new.gradients
    shares = [relative(old[name], new.get(name), factor=factor) for name in old if old[name][0]]
    fitting = sum(share <= 4 * tolerance.limit("gradient") for share in shares)
    is_telling = abs(factor - 1) > 8 * tolerance.limit("gradient")
    return factor if shares and is_telling and 2 * fitting >= len(shares) else None


def drew_after_layers(pair: StepPair) -> bool:
    """Whether the loss itself may come from random numbers that are others."""
    last = [each.layers[-1][3] for each in pair.old.passes.values() if each.layers]
    return bool(last and pair.old.losses and pair.new.losses) and (
        last[-1] != pair.old.losses[-1][1] != pair.new.losses[-1][1]
    )


def randomness_difference(pair: StepPair, parting: Parting | None) -> Difference:
    was, now = numbers(pair.old.loss, pair.new.loss)
    where = f"the output of {parting.name or 'the model'}" if parting else "the loss"
    if not parting or parting.was_shifted:
        text = f"The random state has shifted before the forward pass, so other random numbers reach {where}"
    elif parting.states_agree:
        text = f"The random numbers are used differently, as by another dropout mask, first in {where}"
    else:
        text = f"The random numbers are used differently: more or fewer are drawn, first for {where}"
    names = [parting.name or "model"] if parting else []
    return Difference("randomness", "", pair.number, names, f"{text}.{_about_loss(pair)}", was, now, pair.rank)


def output_difference(pair: StepPair, parting: Parting) -> Difference:
    was, now = numbers(pair.old.loss, pair.new.loss)
    text = (
        f"The output of {parting.name or 'the model'} is the first to differ, by {percent(parting.share)}."
        f"{_about_loss(pair)}{_about_inputs(pair)}"
    )
    names = [parting.name or "model"]
    return Difference("loss", "layer", pair.number, names, text, was, now, pair.rank, parting.share, parting.name)


def input_difference(pair: StepPair) -> Difference | None:
    """Where the outputs part, and the loader gives the model an input more or less."""
    gone, added = one_sided_inputs(pair)
    old, new = ({name for batch in side.batches for name in batch} for side in (pair.old, pair.new))
    gone, added = [name for name in gone if name in old - new], [name for name in added if name in new - old]
    if not (old and new and (gone or added)):
        return None
    text = f"The batch is another: it {_gains_and_losses(gone, added)}, and the outputs differ."
    values = ", ".join(sorted(old)), ", ".join(sorted(new))
    return Difference("data", "", pair.number, [*added, *gone], text, *values, pair.rank, form=(*added, *gone))


def loss_difference(pair: StepPair, factor: float | None) -> Difference:
    was, now = numbers(pair.old.loss, pair.new.loss)
    text = f"The loss is {now} where it was {was}"
    if factor is not None:
        text += f": {numbers(1, factor)[1]} times as large, and so are the gradients."
    else:
        text += ", though the layers' outputs agree." if shared_passes(pair) else "."
    counts = [
        (name, old.counts.get(name), new.counts.get(name))
        for old, new in shared_passes(pair)[:1]
        for name in {**old.counts, **new.counts}
    ]
    for name, old_count, new_count in (each for each in counts if each[1] != each[2]):
        text += f" {name} is {_count(new_count)} where it was {_count(old_count)}."
    own = [old.name or "model" for old, new in shared_passes(pair) if _own_loss_differs(old, new)]
    text += _about_inputs(pair) * (factor is None)
    form = pair.new.loss > pair.old.loss
    return Difference("loss", "value", pair.number, own[:1], text, was, now, pair.rank, loss_gap(pair), form)


def scale_difference(pairs: Sequence[StepPair], tolerance: Tolerance) -> Difference | None:
    """A factor between the passes' own losses and the backward pass shows even behind another difference."""

    def outer_factor(step: Step) -> float:
        own = sum(each.loss for each in step.passes.values() if each.loss is not None)
        return step.loss / own if own else math.nan

    factors = [outer_factor(pair.new) / (outer_factor(pair.old) or math.nan) for pair in pairs]
    if len(factors) < 2 or not all(math.isclose(each, factors[0], rel_tol=tolerance.limit("loss")) for each in factors):
        return None
    first, factor = pairs[0], factors[0]
    whole = first.new.loss / first.old.loss
    if abs(factor - 1) < 10 * tolerance.limit("loss") or abs(whole - factor) > abs(whole - 1):
        return None
    was, now = numbers(outer_factor(first.old), outer_factor(first.new))
    text = f"Before the backward pass, the loss is multiplied by {now} where it was by {was}."
    size = relative_gap(1, factor)
    return Difference("loss", "value", first.number, [], text, was, now, first.rank, size, factor > 1)


def _own_loss_differs(old: ForwardPass, new: ForwardPass) -> bool:
    return old.loss is not None and new.loss is not None and not math.isclose(old.loss, new.loss, rel_tol=1e-5)


def _count(count: float | None) -> str:
    return "not given" if count is None else f"{count:g}"


def _about_loss(pair: StepPair) -> str:
    """There is none where the gradients come from `autograd.grad`."""
    was, now = numbers(pair.old.loss, pair.new.loss)
    return f" The loss is {now} where it was {was}." if pair.old.losses or pair.new.losses else ""


def _about_inputs(pair: StepPair) -> str:
    gone, added = one_sided_inputs(pair)
    return f" The model's input {_gains_and_losses(gone, added)}." if gone or added else ""


def _gains_and_losses(gone: Sequence[str], added: Sequence[str]) -> str:
    return " and ".join([f"now has {listed(added)}"] * bool(added) + [f"no longer has {listed(gone)}"] * bool(gone))
