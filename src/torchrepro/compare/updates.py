"""Differences in the optimizer's settings, and in the update that it makes of the same gradients."""

import math
from collections.abc import Collection, Iterator, Mapping

from torchrepro.compare.findings import KINDS, Difference, Findings, ProcessPair, StepPair, listed, numbers, percent
from torchrepro.compare.gradients import final_gradients
from torchrepro.compare.recording import Settings, Step
from torchrepro.compare.tolerance import SINGLE, distance, epsilon, norm, relative

_WORDS = {"lr": "The learning rate", "weight_decay": "The weight decay", "momentum": "The momentum"}
_OF_THE_SCHEDULE = ("initial_lr", "max_lr", "min_lr", "base_momentum", "max_momentum", "swa_lr")
"""They reach the update only through the other settings."""


def settings_by_weight(step: Step, *, applied: bool = False) -> dict[str, Settings]:
    """Groups get split in other ways, which means nothing."""
    return {name: (applied and group.applied) or group.settings for group in step.groups for name in group.weights}


def changed_keys(old: Settings, new: Settings) -> list[str]:
    """A key that only one side has may be an old one renamed. If it matters, the update shows it."""

    def same(was: float | list[float], now: float | list[float]) -> bool:
        a, b = (each if isinstance(each, list) else [each] for each in (was, now))
        # A rate that is kept in a tensor has been rounded to float32.
        return all(math.isclose(x, y, rel_tol=1e-6, abs_tol=1e-18) or x != x for x, y in zip(a, b, strict=False))

    return [key for key in old if key in new and key not in _OF_THE_SCHEDULE and not same(old[key], new[key])]


class UpdateCheck:
    """Over the steps of one training process, since an optimizer's state carries a difference forward."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._other_state: set[str] = set()
        """Weights whose state in the optimizer differs for a reason that we know."""
        self._slack: dict[str, float] = {}

    def note_differences(
        self, processes: ProcessPair, pair: StepPair, explained: Collection[str], *, may_judge: bool
    ) -> None:
        """`explained` are weights that only one side has, or trains."""
        settings = list(_settings_differences(pair, explained))
        # A schedule may move several settings together, as a cycle moves the momentum.
        rate = next((each for each in settings if each.aspect == "lr"), None)
        self._findings.add(*([rate] if rate and pair.number else settings))
        slack = self._comparable(pair, explained)
        if may_judge and not (pair.old.is_iterative and self._findings.of(*KINDS)):
            self._findings.add(_update_difference(processes, pair, slack))

    def _comparable(self, pair: StepPair, explained: Collection[str]) -> dict[str, float]:
        """The weights whose updates should agree, each with the share by which its gradient lets that be off."""
        old, new = settings_by_weight(pair.old), settings_by_weight(pair.new, applied=True)
        had, has = final_gradients(pair.old), final_gradients(pair.new)
        comparable = {}
        for name in (name for name in old if name in new and name not in explained):
            changed = changed_keys(old[name], new[name])
            if set(changed) - {"lr"} or ((name in had) != (name in has) and norm(had.get(name) or has.get(name))):
                self._other_state.add(name)
            if not pair.new.on_track:
                # Adam gives an element that is all rounding an update of full size.
                share = 4 * math.sqrt(relative(had.get(name), has.get(name)) + self._findings.tolerance.epsilon)
                self._slack[name] = max(self._slack.get(name, 0.01), share)
            if not changed and name not in self._other_state:
                comparable[name] = 0.1 if pair.old.is_iterative else self._slack.get(name, 0)
        return comparable


def _settings_differences(pair: StepPair, explained: Collection[str]) -> Iterator[Difference]:
    old, new = settings_by_weight(pair.old), settings_by_weight(pair.new)
    active = [name for name in {**final_gradients(pair.old), **final_gradients(pair.new)} if name not in explained]
    if names := [name for name in active if (name in old) != (name in new)]:
        values = ("in the optimizer", "left out") if names[0] in old else ("left out", "in the optimizer")
        text = f"The optimizer {'no longer' if names[0] in old else 'now'} holds {listed(names)}."
        yield Difference("optimizer", "weights", pair.number, names, text, *values, pair.rank, form=tuple(names))
    shared = [name for name in active if name in old and name in new]
    by_key: dict[str, list[str]] = {}
    for name in shared:
        for key in changed_keys(old[name], new[name]):
            by_key.setdefault(key, []).append(name)
    for key, names in by_key.items():
        was, now = _values(old[names[0]][key], new[names[0]][key])
        which = "" if len(names) == len(shared) else f" of {listed(names)}"
        text = f"{_WORDS.get(key, f'The setting {key}')}{which} is {now} where it was {was}."
        yield Difference("optimizer", key, pair.number, names, text, was, now, pair.rank, form=(now, len(names)))


def _values(old: float | list[float], new: float | list[float]) -> tuple[str, str]:
    is_number = all(isinstance(each, float) for each in (old, new))
    return numbers(old, new) if is_number else (str(old), str(new))  # type: ignore[arg-type]


def _update_difference(processes: ProcessPair, pair: StepPair, slack: Mapping[str, float]) -> Difference | None:
    shares = {}
    for name in (name for name in slack if name in pair.old.updates and name in pair.new.updates):
        (size, before), (_, after) = pair.old.updates[name], pair.new.updates[name]
        unit = epsilon(processes.old.weights[name].dtype, processes.new.weights[name].dtype)
        # The sum is rounded to the weight's last place, whatever the size of the update.
        allowed = max(slack[name], 1e3 * SINGLE, 8 * unit) * max(norm(before), norm(after)) + 2 * unit * size
        if distance(before, after) > (allowed if math.isfinite(allowed) else 0):
            shares[name] = relative(before, after)
    if not shares:
        return None
    names = sorted(shares, key=lambda name: -round(min(shares[name], 1), 1))
    first = names[0]
    was, now = numbers(norm(pair.old.updates[first][1]), norm(pair.new.updates[first][1]))
    update = f"the update of {listed(names)} differs by {percent(shares[first])}: a norm of {now} where it was {was}"
    if pair.old.optimizer != pair.new.optimizer:
        text = f"The optimizer is {pair.new.optimizer} where it was {pair.old.optimizer}, and {update}."
        classes = pair.old.optimizer, pair.new.optimizer
        return Difference("optimizer", "class", pair.number, names, text, *classes, pair.rank, form=classes)
    had, has = (first in final_gradients(side) for side in (pair.old, pair.new))
    cause = f" Its gradient is {'zero where it was None' if has else 'None where it was zero'}." * (had != has)
    text = f"With the same gradients and settings, {update}.{cause}"
    return Difference("update", "", pair.number, names, text, was, now, pair.rank, form=pair.number)
