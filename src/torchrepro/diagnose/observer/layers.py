"""Note how each layer with weights is called, and where a value first stops being finite."""

from __future__ import annotations

import math
from typing import Any

import torch

from ...compare.recorder.summaries import tensors_in
from .facts import Facts, Layer, Moment, NotFinite
from .model_structure import ModelStructure
from .places import is_called_from, now
from .tensors import dense, first_float, highest, resembles

_MOST_OUTPUTS = 20_000
"""Between two backward passes."""
_DEFAULT_MOMENTUM = 0.1


def keeps_statistics(module: Any) -> bool:
    return bool(vars(module).get("track_running_stats"))


def has_parameters(module: Any) -> bool:
    return any(weight is not None for weight in module._parameters.values())


def _is_trainable(module: Any) -> bool:
    return any(each is not None and each.requires_grad for each in module._parameters.values())


class Layers:
    def __init__(self, facts: Facts, structure: ModelStructure) -> None:
        self._facts, self._structure = facts, structure
        self._known_inputs: set[int] = set()
        """The addresses of the data, and of what layers have been given, since the last backward pass."""
        self._last_output: Any = None
        self._values: list[tuple[str, str, Any]] = []

    def begin_pass(self, name: str, inputs: Any) -> None:
        data = [each for _, each in tensors_in(inputs) if dense(each) is not None]
        if not self._known_inputs:
            self._known_inputs.update(dense(each).data_ptr() for each in data)
        for tensor in [each for each in data if each.is_floating_point()][:8]:
            self.note_value("input", name, tensor)

    def note_value(self, where: str, name: str, tensor: Any) -> None:
        if torch.is_grad_enabled() and len(self._values) < _MOST_OUTPUTS and not self._facts.not_finite:
            self._values.append((where, name, highest(tensor)))

    def note_call(self, name: str, module: Any, inputs: Any, output: Any, *, is_in_backward: bool) -> None:
        """Of a module with parameters of its own, once it has returned."""
        given = next((each for _, each in tensors_in(inputs) if dense(each) is not None), None)
        result = first_float(output)
        layer = self._facts.layers.get(name)
        if layer is None or (torch.is_grad_enabled() and not layer.ran_with_grad and not is_in_backward):
            earlier, layer = self._facts.layers.pop(name, None), self._new_layer(name, module, given)
            layer.statistics_updated = earlier.statistics_updated if earlier else None
            self._facts.layers[name] = layer
        if given is not None and len(self._known_inputs) < _MOST_OUTPUTS:
            self._known_inputs.add(dense(given).data_ptr())
        self._last_output = None if self._facts.backward_passes else dense(result)
        layer.ran_with_grad |= torch.is_grad_enabled()
        layer.ran_trainable |= _is_trainable(module)
        layer.had_rows |= result is not None and result.numel() > 0
        if not (layer.ran_with_grad or layer.ran_in_checkpoint or self._facts.steps):
            layer.ran_in_checkpoint = is_called_from("utils/checkpoint.py")
        if module.training and keeps_statistics(module):
            layer.statistics_updated = layer.statistics_updated or now(self._facts)
            if is_in_backward and module.momentum == _DEFAULT_MOMENTUM:
                layer.statistics_updated_in_backward = layer.statistics_updated_in_backward or now(self._facts)

    def _new_layer(self, name: str, module: Any, given: Any) -> Layer:
        if not self._facts.circumstances.get("checkpointing"):
            self._facts.circumstances["checkpointing"] = is_called_from("utils/checkpoint.py")
        is_cut = given is not None and not given.requires_grad and dense(given).data_ptr() not in self._known_inputs
        can_compare = is_cut and _is_trainable(module) and given.is_floating_point() and self._last_output is not None
        return Layer(
            now(self._facts, name),
            type(module).__name__,
            [] if given is None else list(given.shape),
            has_cut_input=is_cut,
            follows_the_last=can_compare and resembles(dense(given), self._last_output),
            is_in_train_mode=module.training,
            is_sequence_first=vars(module).get("batch_first") is False,
            is_flagged_frozen=name in self._structure.flagged_frozen,
        )

    def note_loss(self, loss: float) -> None:
        """Only a loss that is not finite makes an earlier value matter."""
        if not (math.isfinite(loss) or self._facts.not_finite):
            wrong = (each for each in self._values if each[2] is not None and not float(each[2]) < math.inf)
            where, name, _ = next(wrong, ("loss", "", None))
            layer = self._facts.layers.get(name) if where == "output" else None
            at = now(self._facts, *[name] * bool(name))
            self._facts.not_finite = NotFinite(Moment(at.step, (layer.first if layer else at).place, at.names), where)

    def end_passes(self) -> None:
        self._last_output = None
        self._values.clear()
        self._known_inputs.clear()
