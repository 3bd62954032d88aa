"""Note each optimizer, and what each of its steps does to the weights."""

from __future__ import annotations

import weakref
from typing import Any

import torch

from ...compare.recorder.models import weights_of
from ...compare.recorder.summaries import plain, sample, summary
from .facts import Facts, NotFinite, Optimizer, Step
from .places import now, users_place
from .tensors import gradient_of

_HALF = (torch.float16, torch.bfloat16)


class Updates:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._numbers: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._due: dict[tuple[int, str, int], Any] = {}
        """For an optimizer's 16-bit weight, which sampled elements should have moved so far."""
        self._moved: dict[tuple[int, str, int], Any] = {}

    def number_of(self, optimizer: Any) -> int:
        """accelerate's and Lightning's wrappers count as the optimizer inside them."""
        groups = getattr(optimizer, "param_groups", None)
        known = next((each for each in self._numbers if each.param_groups is groups), optimizer)
        if known not in self._numbers:
            self._numbers[known] = len(self._facts.optimizers)
            kind = type(known)
            self._facts.optimizers.append(Optimizer(now(self._facts), kind.__name__, kind.__module__[:6] == "torch."))
        return self._numbers[known]

    def before(self, optimizer: Any, weights: dict[str, Any], unapplied: set[int]) -> Step:
        own = set(map(id, weights_of(optimizer)))
        self._weights = {name: weight for name, weight in weights.items() if id(weight) in own}
        number, groups = self.number_of(optimizer), optimizer.param_groups
        known = self._facts.optimizers[number]
        if not known.names:
            known.names, known.started_with_state = (
                list(self._weights),
                any(each != {} for each in optimizer.state.values() if isinstance(each, dict)),
            )
        self._peaks = {name: _peak(weight) for name, weight in self._weights.items()}
        self._samples = self._read()
        self._frozen = [n for n, each in self._weights.items() if not (each.requires_grad or id(each) in unapplied)]
        self._aliases = _aliases(self._weights, weights)
        rates = [_number(group.get("lr"), 1) for group in groups]
        full = [_number(group.get("max_lr", group.get("initial_lr")), rate) for group, rate in zip(groups, rates)]
        has_gradient = any(peak is not None for peak in self._peaks.values())
        return Step(users_place(), number, max(rates, default=0), max(full, default=0), has_gradient)

    def _read(self) -> dict[str, Any]:
        """With the element that has the largest gradient, since evenly spaced ones can miss a sparse update."""
        values = {name: plain(weight) for name, weight in self._weights.items()}
        return {
            name: torch.cat([sample(value).double(), value.reshape(-1)[self._peaks[name] or 0 :][:1].double()]).cpu()
            for name, value in values.items()
        }

    def after(self, optimizer: Any, step: Step) -> list[str]:
        """The weights that it trains."""
        before, after = self._samples, self._read()
        same = (name for name in after if before[name].shape == after[name].shape)
        changes = {name: (after[name] - before[name]).nan_to_num(1) for name in same if before[name].isfinite().all()}
        moved = [name for name, change in changes.items() if change.any()]
        step.has_moved, step.frozen_moved = bool(moved), [name for name in self._frozen if name in moved]
        step.frozen_aliases = [alias for alias, name in self._aliases.items() if name in moved]
        in_models = {name: each[:-1] for name, each in changes.items() if self._facts.weights[name].model is not None}
        step.update = summary(torch.cat(list(in_models.values()))) if in_models else []
        wrong = [name for name in changes if not after[name].isfinite().all()]
        if wrong:
            self._facts.not_finite = self._facts.not_finite or NotFinite(now(self._facts, *wrong), "update")
            self._facts.not_finite.has_reached_weights = True
        known, states = (
            self._facts.optimizers[step.optimizer],
            (each for each in optimizer.state.values() if isinstance(each, dict)),
        )
        known.has_momentum = any(each.get("exp_avg", each.get("momentum_buffer")) is not None for each in states)
        if step.rate >= step.full_rate / 2 > 0:  # A warm-up's first steps may well be lost.
            self._note_rounding(step, known, changes)
        trained = [name for name, weight in self._weights.items() if weight.grad is not None and name in in_models]
        self._weights, self._samples = {}, {}
        return trained

    def _note_rounding(self, step: Step, known: Optimizer, changes: dict[str, Any]) -> None:
        for name, weight in self._weights.items():
            gradient, key = gradient_of(weight), (step.optimizer, name, weight.numel())
            if weight.dtype in _HALF and name in changes and gradient is not None and not weight.grad.is_sparse:
                # With no gradient at all, only the decay is left to move them.
                due = (sample(gradient).cpu() if step.has_gradient else self._samples[name][:-1]) != 0
                self._due[key] = self._due.get(key, False) | due
                self._moved[key] = self._moved.get(key, False) | (changes[name][:-1] != 0)
        unmoved = {
            key: int((due & ~self._moved[key]).sum()) for key, due in self._due.items() if key[0] == step.optimizer
        }
        known.half_precision_elements = sum(int(self._due[key].sum()) for key in unmoved)
        known.half_precision_unmoved = sum(unmoved.values())
        known.half_precision_names = [key[1] for key, count in unmoved.items() if 2 * count > self._due[key].sum()]


def _number(value: Any, otherwise: float) -> float:
    """An optimizer may work out its own rate."""
    return float(value) if hasattr(value, "__float__") else otherwise


def _aliases(stepped: dict[str, Any], weights: dict[str, Any]) -> dict[str, str]:
    """For each frozen parameter that shares its memory with a stepped one, the name of that."""
    addresses = {plain(weight).data_ptr(): name for name, weight in stepped.items() if weight.numel()}
    frozen = ((name, each) for name, each in weights.items() if name not in stepped and not each.requires_grad)
    found = ((name, plain(each).data_ptr()) for name, each in frozen if isinstance(each, torch.nn.Parameter))
    return {name: addresses[address] for name, address in found if address in addresses}


def _peak(weight: Any) -> int | None:
    """The position of its largest gradient, or None if it has none but zeros."""
    gradient = plain(weight.grad) if weight.is_leaf else None
    if gradient is None or not gradient.numel():
        return None
    flat = gradient.reshape(-1)
    position = max(int(flat.argmax()), int(flat.argmin()), key=lambda each: float(flat[each].abs()))
    return position if flat[position] != 0 else None
