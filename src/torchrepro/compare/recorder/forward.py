"""Note each outermost call of a module or a loss function: its data, its modes, and what each layer gives."""

from __future__ import annotations

import inspect
from typing import Any

import torch

from .models import Models, depends_on_mode, unwrapped
from .randomness import random_state
from .summaries import describe_data, dtype_of, plain, replace_tensors, summary, tensors_in
from .track import Track

_MOST_INPUTS = 64
_HALF = ("bfloat16", "float16")


class ForwardPass:
    def __init__(self, key: str, name: str, room: int) -> None:
        """It notes at most `room` layers."""
        self._key, self._room = key, room
        self.notes: dict[str, Any] = {"name": name, "inputs": {}, "layers": []}

    def take_inputs(self, function: Any, args: Any, kwargs: dict[str, Any], track: Track) -> tuple[Any, Any]:
        """The old run's data in place of this one's, if all of it fits."""
        names = _argument_names(function, len(args))
        arguments = {**dict(zip(names, args)), **kwargs}
        tensors = dict(tensors_in(arguments))
        data = {path: plain(tensor) for path, tensor in tensors.items() if not tensor.requires_grad}
        data = dict([(path, tensor) for path, tensor in data.items() if tensor is not None][:_MOST_INPUTS])
        self.notes["inputs"] = {path: describe_data(tensor) for path, tensor in data.items()}
        # A count such as num_items_in_batch is no data, but is a clue to a changed loss.
        counts = {path: value for path, value in kwargs.items() if path.startswith("num_items") and value is not None}
        self.notes["counts"] = {path: float(value) for path, value in counts.items()}
        if not any(tensor.grad_fn is not None for tensor in tensors.values()):
            self.notes["random"] = random_state()
        old = {}
        for path, tensor in data.items():
            if path in counts:
                del self.notes["inputs"][path]
                continue
            track.keep(f"{self._key} {path}", tensor)
            old[path] = track.fetch(f"{self._key} {path}")
        old = {path: tensor for path, tensor in old.items() if tensor is not None}
        if not old or any(tensor.shape != data[path].shape for path, tensor in old.items()):
            return args, kwargs
        self.notes["has_old_data"] = True
        arguments = replace_tensors(arguments, lambda path, own: in_place_of(own, old.get(path)))
        return tuple(arguments[name] for name in names), {name: arguments[name] for name in kwargs}

    def take_modes(self, module: Any, models: Models, old: dict[str, Any]) -> list[Any]:
        """Switch modules to the old run's mode, and return those that were switched."""
        modules = [(models.name_of(each), each) for each in torch.nn.Module.modules(unwrapped(module))]
        named = {name: each for name, each in modules if name is not None and depends_on_mode(each)}
        self.notes["modules"] = {name: each.training for name, each in named.items()}
        switched = [
            each for name, each in named.items() if old.get("modules", {}).get(name, each.training) != each.training
        ]
        for each in switched:
            each.training = not each.training
        return switched

    def add_layer(self, name: str, output: Any) -> None:
        outputs = (plain(tensor) for _, tensor in tensors_in(output) if tensor.is_floating_point() and tensor.dim())
        tensor = next(outputs, None)
        if tensor is None:
            return
        if dtype_of(tensor) in _HALF:
            self.notes["precision"] = dtype_of(tensor)
        if len(self.notes["layers"]) < self._room:
            self.notes["layers"].append((name, tensor.numel(), summary(tensor), random_state()))

    def finish(self, output: Any, autocast: str | None) -> None:
        """`autocast` is the dtype of the last one that was made. A compiled model shows no layer to tell it by."""
        losses = (plain(tensor) for _, tensor in tensors_in(output) if tensor.requires_grad and not tensor.dim())
        loss = next(losses, None)
        if loss is not None:
            self.notes["loss"] = float(loss)
        if autocast and len(self.notes["layers"]) <= 2:
            self.notes.setdefault("precision", autocast)


def in_place_of(own: Any, old: Any) -> Any:
    if old is None:
        return own
    old = old.to(own.device, own.dtype)
    return own if old.shape == own.shape and torch.equal(old, own) else old


def _argument_names(function: Any, count: int) -> list[str]:
    """So that it makes no difference whether a library passes an input by position or by name."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return [*names, *(f"argument{number}" for number in range(len(names), count))][:count]
