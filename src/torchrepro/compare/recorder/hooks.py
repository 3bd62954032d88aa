"""See torch's modules, losses and loaders at work, and tell `notes` of them."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch

from . import randomness
from .forward import ForwardPass
from .notes import Notes
from .seeds import AfterImport
from .step_hooks import LOSSES, StepHooks
from .summaries import tensors_in
from .wrapping import Observation


def attach(settings: dict[str, Any], after_import: AfterImport) -> None:
    if settings["without_chance"]:
        randomness.switch_dropout_off()
        randomness.initialise_apart()
    hooks = Hooks(settings, Notes)
    hooks.attach(after_import)
    hooks.wrap(torch.nn.Module, "__call__", hooks.module_call, is_traced=True)
    for name in LOSSES:
        observer = partial(hooks.loss_call, name, getattr(torch.nn.functional, name))
        hooks.wrap(torch.nn.functional, name, observer, is_traced=True)
    hooks.wrap(torch.utils.data.dataloader._BaseDataLoaderIter, "__next__", hooks.next_batch)
    hooks.wrap(torch.autocast, "__init__", hooks.new_autocast, is_traced=True)


class Hooks(StepHooks[Notes]):
    _autocast: str | None = None

    def forget(self) -> None:
        super().forget()
        self._forward: ForwardPass | None = None

    def module_call(self, args: Any, kwargs: Any, is_compiled: bool) -> Observation:
        if is_compiled or self._is_paused:
            return
        module, name, forward = args[0], self._models.name_of(args[0]), self._forward
        if self._is_inside:
            if forward and name is not None and not self._is_in_backward:
                forward.add_layer(name, (yield args, kwargs))
            return
        # Before there is an optimizer, a model may still be wrapped or resized.
        is_training = torch.is_grad_enabled()
        if not (is_training or self._models.optimizers) or self._is_elsewhere(args, kwargs):
            return
        if name is None:
            if next(torch.nn.Module.parameters(module), None) is None:
                return
            self._models.find(module)
            self.notes.meet_weights()
            name = self._models.name_of(module) or ""
        if is_training:
            forward, inputs, kwargs = self.notes.begin_pass(name, module, args[1:], kwargs)
            args = (module, *inputs)
        output = yield from self._inside(forward, args, kwargs)
        if forward:
            forward.add_layer(name, output)
            forward.finish(output, self._autocast)

    def loss_call(self, name: str, function: Any, args: Any, kwargs: Any, is_compiled: bool) -> Observation:
        if is_compiled or self._is_paused or self._is_inside or not torch.is_grad_enabled():
            return
        if any(tensor.requires_grad for _, tensor in tensors_in((args, kwargs))) and not self._is_elsewhere(
            args, kwargs
        ):
            self._find_trained()
            forward, args, kwargs = self.notes.begin_pass(f"{name}()", function, args, kwargs)
            output = yield from self._inside(forward, args, kwargs)
            if forward:
                forward.finish(output, None)

    def _inside(self, forward: ForwardPass | None, args: Any, kwargs: Any) -> Any:
        self._is_inside, self._forward = True, forward
        try:
            return (yield args, kwargs)
        finally:
            self._is_inside, self._forward = False, None

    def next_batch(self, args: Any, kwargs: Any, _: bool) -> Observation:
        is_training = self._models.optimizers and torch.is_grad_enabled()
        if is_training and not (self._is_paused or self._is_elsewhere((), {})):
            yield (self.notes.loaded((yield args, kwargs)),)

    def new_autocast(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield args, kwargs
        if getattr(args[0], "_enabled", False):
            self._autocast = str(args[0].fast_dtype).replace("torch.", "")
