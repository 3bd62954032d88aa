"""Differences in what goes into a forward pass: its data, and the modes of its modules."""

import math
from collections.abc import Iterator, Mapping, Sequence

from torchrepro.compare.findings import Difference, StepPair, listed, numbers, shape_text
from torchrepro.compare.recording import Data, ForwardPass
from torchrepro.compare.tolerance import Tolerance, epsilon, norm, relative

Batch = Mapping[str, Data]


def shared_passes(pair: StepPair) -> list[tuple[ForwardPass, ForwardPass]]:
    return [(old, pair.new.passes[key]) for key, old in pair.old.passes.items() if key in pair.new.passes]


def mode_differences(pair: StepPair) -> Iterator[Difference]:
    passes = shared_passes(pair)
    for old, new in passes:
        if names := [name for name, mode in old.modules.items() if new.modules.get(name, mode) != mode]:
            was, now = ("train", "eval") if old.modules[names[0]] else ("eval", "train")
            subject = (names[0] or "The model") if names[0] == old.name else listed(names)
            text = f"{subject} ran in {now} mode, and before in {was} mode."
            shown = [name or "model" for name in names]
            yield Difference("mode", "train", pair.number, shown, text, was, now, pair.rank, form=now)
    was, now = (next((p.precision for p in side.passes.values() if p.precision), "float32") for side in pair[2:])
    if passes and was != now:
        text = f"The forward pass computes in {now}, and before in {was}."
        yield Difference("mode", "precision", pair.number, [], text, was, now, pair.rank, form=now)


def differing(old: Batch, new: Batch, tolerance: Tolerance) -> list[str]:
    """An input that only one side has is no difference by itself: many are ignored, or have their default value."""
    return [name for name, was in old.items() if name in new and _differs(was, new[name], tolerance)]


def _differs(old: Data, new: Data, tolerance: Tolerance) -> bool:
    if [size for size in old.shape if size != 1] != [size for size in new.shape if size != 1]:
        return True
    if old.summary and new.summary:
        share = relative(old.summary, new.summary)
        return share > 2 * epsilon(old.dtype, new.dtype) and tolerance.exceeds("data", share)
    return None not in (old.checksum, new.checksum) and old.checksum != new.checksum


def data_difference(pair: StepPair, names: Sequence[str], old: Batch, new: Batch, is_shifted: bool) -> Difference:
    """`is_shifted` says that the random state differed by then."""
    name = min(names, key=lambda name: (old[name].shape == new[name].shape, old[name].ignored == new[name].ignored))
    was, now, size, aspect = old[name], new[name], None, "values"
    if was.shape != now.shape:
        values = shape_text(was.shape), shape_text(now.shape)
        detail, aspect = f"{name} is {values[1]} where it was {values[0]}", "shape"
    elif was.summary and now.summary:
        values, size = numbers(norm(was.summary), norm(now.summary)), relative(was.summary, now.summary)
        detail = f"{name} has other values, with a norm of {values[1]} where it was {values[0]}"
    elif was.ignored != now.ignored and len(names) == 1:
        total = math.prod(was.shape)
        values = f"{total - (was.ignored or 0)} counted", f"{total - (now.ignored or 0)} counted"
        detail = (
            f"{total - (now.ignored or 0)} of the {name} count for the loss, where {total - (was.ignored or 0)} did"
        )
    else:
        values = f"checksum {was.checksum:08x}", f"checksum {now.checksum:08x}"
        detail = f"{listed(names)} {'holds' if len(names) == 1 else 'hold'} other values, or the same in another order"
    cause = " The random state had shifted by then." * is_shifted
    form = (aspect, tuple(now.shape), now.checksum)
    return Difference(
        "data", "", pair.number, names, f"The batch is another: {detail}.{cause}", *values, pair.rank, size, form
    )


def loaded_difference(
    pair: StepPair, batches: Sequence[Sequence[Batch]], tolerance: Tolerance, *, if_aligned: bool
) -> Difference | None:
    """Among the batches that loaders gave. With `if_aligned`, only one that is in part the same counts."""
    for was, now in zip(*batches, strict=False):
        names = differing(was, now, tolerance)
        if names and (not if_aligned or len(names) < len(was.keys() & now.keys())):
            return data_difference(pair, names, was, now, is_shifted=False)
    return None


def one_sided_inputs(pair: StepPair) -> tuple[list[str], list[str]]:
    """Those that are gone, and those that are new."""
    old, new = ({name for each in side for name, data in each.inputs.items() if data.shape} for side in _sides(pair))
    return sorted(old - new), sorted(new - old)


def _sides(pair: StepPair) -> list[list[ForwardPass]]:
    passes = shared_passes(pair)
    return [[old for old, _ in passes], [new for _, new in passes]]
