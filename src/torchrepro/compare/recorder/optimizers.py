"""Read an optimizer's settings and its schedule."""

from __future__ import annotations

import gc
import inspect
from typing import Any

import torch

_NO_SETTINGS = ("params", "param_names", "foreach", "fused", "capturable", "differentiable")
"""These choose a kernel, or name things. What they do change shows in the update."""


def settings_of(group: dict[str, Any]) -> dict[str, Any]:
    settings = {key: _as_json(value) for key, value in group.items() if key not in _NO_SETTINGS}
    return {str(key): value for key, value in settings.items() if value is not None}


def _as_json(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        numbers = [_as_json(each) for each in value]
        return numbers if len(numbers) <= 4 and all(isinstance(each, float) for each in numbers) else None
    if isinstance(value, bool):
        return value
    is_number = value.numel() == 1 if isinstance(value, torch.Tensor) else hasattr(value, "__float__")
    return float(value) if is_number else None


def take_settings(group: dict[str, Any], old: list[dict[str, Any]]) -> dict[str, Any]:
    """Give a group the numbers that all its weights had in the old run, and return its own in place of those."""
    own = {}
    for key, value in settings_of(group).items():
        wanted = old[0].get(key, value) if old else value
        is_number = not isinstance(value, bool) and type(wanted) is type(value)
        # To switch momentum on or off would change what state the optimizer keeps.
        is_switch = key == "momentum" and not (wanted and value)
        if is_number and wanted != value and all(each.get(key) == wanted for each in old) and not is_switch:
            own[key] = group[key]
            is_tensor = isinstance(own[key], torch.Tensor)
            group[key] = (
                torch.full_like(own[key], wanted)
                if is_tensor
                else tuple(wanted)
                if isinstance(wanted, list)
                else wanted
            )
    return own


def planned_steps(optimizer: Any) -> int | None:
    """The length of the run according to its scheduler, which tells it even where we stop the run early."""
    if "initial_lr" not in optimizer.param_groups[0]:
        return None
    base = getattr(torch.optim.lr_scheduler, "LRScheduler", None) or torch.optim.lr_scheduler._LRScheduler
    lengths = []
    for scheduler in (each for each in gc.get_objects() if issubclass(type(each), base)):
        facts = dict(vars(scheduler))
        if getattr(facts.get("optimizer"), "param_groups", None) is optimizer.param_groups:
            for rule in facts.get("lr_lambdas", ()):
                facts.update(inspect.getclosurevars(rule).nonlocals if inspect.isfunction(rule) else {})
                facts.update(getattr(rule, "keywords", {}))
            lengths += [facts.get(key) for key in ("num_training_steps", "total_steps")]
    return max((length for length in lengths if isinstance(length, int)), default=None)
