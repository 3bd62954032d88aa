"""Differences in the gradients: after the backward pass, and as the optimizer gets them."""

import math
from collections.abc import Collection, Mapping

from torchrepro.compare.findings import Difference, Findings, StepPair, listed, numbers, percent
from torchrepro.compare.recording import Step, Summary
from torchrepro.compare.tolerance import Tolerance, norm, relative, total_norm

Gradients = Mapping[str, Summary]


def final_gradients(step: Step) -> Gradients:
    return step.gradients if step.final_gradients is None else step.final_gradients


def gradient_shares(old: Gradients, new: Gradients, names: Collection[str], factor: float = 1) -> dict[str, float]:
    """Each is judged beside the whole model's. That of an attention key's bias is zero but for rounding."""
    whole = max(abs(factor) * total_norm(old.values()), total_norm(new.values()))
    return {name: relative(old.get(name), new.get(name), factor=factor, beside=whole / 10) for name in names}


def beyond_rounding(shares: Mapping[str, float], tolerance: Tolerance) -> list[str]:
    return [name for name, share in shares.items() if tolerance.exceeds("gradient", share)]


def note_distances(pair: StepPair, shares: Mapping[str, float], findings: Findings) -> None:
    for name, share in shares.items():
        findings.note_distance("gradient", name.rpartition(".")[0] or name, pair.number, share)


def note_differences(
    pair: StepPair,
    shares: Mapping[str, float],
    differing: list[str],
    factor: float | None,
    findings: Findings,
    *,
    is_whole: bool,
) -> None:
    """Those that the loss's `factor` does not explain. `is_whole` says that both sides train the same weights."""
    tolerance = findings.tolerance
    if factor is None:
        is_routed = findings.of("loss", "randomness", "data", "steps") and _has_other_layers(pair)
        beyond = [] if is_routed else _missing_gradients(pair, shares, tolerance.limit("gradient"))
    elif factor == 1:
        beyond = differing
    else:
        shares = gradient_shares(pair.old.gradients, pair.new.gradients, shares, factor)
        beyond = [name for name, share in shares.items() if share > 4 * tolerance.limit("gradient")]
    if not (beyond or _has_other_layers(pair)):  # No rounding, however coarse, makes a gradient None.
        beyond = _missing_gradients(pair, shares, Tolerance().limit("gradient"))
    if beyond:
        findings.add(_gradient_difference(pair, shares, beyond, factor or 1))
    findings.add(_clipping_difference(pair, shares, tolerance, agreed=factor == 1 and not differing and is_whole))


def _has_other_layers(pair: StepPair) -> bool:
    """As when other data reaches other experts, which then get the gradients."""
    old, new = ({name for each in side.passes.values() for name, *_ in each.layers} for side in (pair.old, pair.new))
    return any(name.rpartition(".")[0] in old ^ new for name in {**pair.old.gradients, **pair.new.gradients})


def _gradient_difference(
    pair: StepPair, shares: Mapping[str, float], names: list[str], factor: float = 1
) -> Difference:
    """The backward pass reaches the last layer first, so the cause lies there or just after it."""
    old, new = pair.old.gradients, pair.new.gradients
    layers = [name for each in pair.old.passes.values() for name, *_ in each.layers]
    order = {name: position for position, name in reversed(list(enumerate(layers)))}
    names = sorted(names, key=lambda name: order.get(name.rpartition(".")[0], -1))[::-1]
    lost = [name for name in names if not norm(new.get(name))]
    gained = [name for name in names if not norm(old.get(name))]
    names = [*lost, *gained, *(name for name in names if name not in lost and name not in gained)]
    first = names[0]
    was, now = numbers(factor * norm(old.get(first)), norm(new.get(first)))
    ratio = norm(new.get(first)) / (factor * norm(old.get(first)) or math.inf)
    if lost:
        text = f"{listed(lost)} no longer {'gets' if len(lost) == 1 else 'get'} a gradient. Its norm was {was}."
    elif gained:
        text = f"{listed(gained)} now {'gets' if len(gained) == 1 else 'get'} a gradient, with a norm of {now}."
    elif all(relative(old[name], new[name], factor=factor * ratio) < shares[name] / 10 for name in names):
        which = "Every gradient is" if 10 * len(names) >= 9 * sum(map(bool, map(norm, old.values()))) else ""
        which = which or (f"The gradient of {first} is" if len(names) == 1 else f"The gradients of {listed(names)} are")
        text = f"{which} {numbers(1, ratio)[1]} times as large: a norm of {now} where it was {was}."
    else:
        more = f" So do {len(names) - 1} more." * (len(names) > 1)
        share = percent(relative(old[first], new[first], factor=factor))
        text = f"The gradient of {first} is the first to differ, by {share}: a norm of {now} where it was {was}.{more}"
    size = max(shares[name] for name in names)
    return Difference("gradient", "backward", pair.number, names, text, was, now, pair.rank, size, (*lost, *gained))


def _missing_gradients(pair: StepPair, shares: Mapping[str, float], limit: float) -> list[str]:
    """A gradient that only one side has is a difference whatever the loss."""
    one_sided = (name for name in shares if (name in pair.old.gradients) != (name in pair.new.gradients))
    return [name for name in one_sided if shares[name] > limit]


def _clipping_difference(
    pair: StepPair, names: Collection[str], tolerance: Tolerance, *, agreed: bool
) -> Difference | None:
    """`agreed` says that the gradients were the same after the backward pass."""
    old, new = final_gradients(pair.old), final_gradients(pair.new)
    if pair.old.final_gradients is None and pair.new.final_gradients is None:
        return None
    shares = gradient_shares(old, new, names)
    differing = [name for name, share in shares.items() if share > 2 * tolerance.limit("gradient")]
    before = [total_norm(side.gradients.values()) for side in (pair.old, pair.new)]
    after = [total_norm(side.values()) for side in (old, new)]
    if not differing or (not agreed and _may_be_treated_alike(before, after)):
        return None
    was, now = numbers(*after)
    text = (
        f"Between the backward pass and the step, as by clipping, the gradients go from a norm of {before[1]:.3g} to "
        f"{now}, where they went from {before[0]:.3g} to {was}."
    )
    size = max(shares.values())
    return Difference(
        "gradient", "clipping", pair.number, differing, text, was, now, pair.rank, size if agreed else None
    )


def _may_be_treated_alike(before: list[float], after: list[float]) -> bool:
    """Whether one factor, or one limit on the norm, explains both sides. The norms are estimates."""
    if not all((*before, *after)) or math.isclose(after[0] / before[0], after[1] / before[1], rel_tol=0.3):
        return True
    limit = min(
        a for a, b in zip(after, before, strict=True) if a / b == min(after[0] / before[0], after[1] / before[1])
    )
    return all(math.isclose(a, min(b, limit), rel_tol=0.3) for a, b in zip(after, before, strict=True))
