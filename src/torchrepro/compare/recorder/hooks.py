"""See torch's modules, losses, loaders, backward passes and optimizers at work, and tell `notes` of them."""

from __future__ import annotations

import os
import traceback
import types
import weakref
from functools import partial
from typing import Any

import torch

from . import randomness
from .forward import ForwardPass
from .models import Models, weights_of
from .notes import Notes
from .seeds import AfterImport
from .start import note_fault
from .summaries import is_traced, plain, tensors_in
from .wrapping import Observation, hide_from_compiler, wrap

_LOSSES = (
    *("cross_entropy", "nll_loss", "mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "kl_div", "ctc_loss"),
    *("binary_cross_entropy", "binary_cross_entropy_with_logits"),
)


def attach(settings: dict[str, Any], after_import: AfterImport) -> None:
    if settings["without_chance"]:
        randomness.switch_dropout_off()
        randomness.initialise_apart()
    hooks = Hooks(settings)
    hooks.wrap(torch.nn.Module, "__call__", hooks.module_call, is_traced=True)
    for name in _LOSSES:
        observer = partial(hooks.loss_call, name, getattr(torch.nn.functional, name))
        hooks.wrap(torch.nn.functional, name, observer, is_traced=True)
    hooks.wrap(torch.autograd, "backward", hooks.backward)
    hooks.wrap(torch.optim.Optimizer, "__init__", hooks.new_optimizer)
    hooks.wrap(torch.optim.Optimizer, "__setstate__", hooks.new_optimizer)
    hooks.wrap(torch.utils.data.dataloader._BaseDataLoaderIter, "__next__", hooks.next_batch)
    hooks.wrap(getattr(torch.amp, "GradScaler", torch.cuda.amp.GradScaler), "scale", hooks.scale_loss)
    hooks.wrap(torch.autocast, "__init__", hooks.new_autocast, is_traced=True)
    after_import("torch._dynamo.eval_frame", hide_from_compiler)
    os.register_at_fork(after_in_child=hooks.forget)


class Hooks:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings, self._models = settings, Models()
        self._autocast: str | None = None
        self._searched: weakref.WeakSet[Any] = weakref.WeakSet()
        self._has_failed = False
        self.forget()

    def forget(self) -> None:
        """A forked rank writes notes of its own."""
        self._notes: Notes | None = None
        self._forward: ForwardPass | None = None
        self._is_inside = False
        """Of an outermost call or a backward pass."""
        self._is_in_backward = self._is_in_step = self._is_paused = False
        self._loss_scale = 1.0

    def wrap(self, owner: Any, name: str, observer: Any, *, is_traced: bool = False) -> None:
        wrap(owner, name, observer, self._give_up, is_traced=is_traced)

    def _give_up(self) -> None:
        self._is_paused = self._has_failed = True
        note_fault(self._settings, f"the recorder failed:\n{traceback.format_exc()}")

    @property
    def notes(self) -> Notes:
        self._notes = self._notes or Notes(self._settings, self._models)
        return self._notes

    def _is_elsewhere(self, args: Any, kwargs: Any) -> bool:
        """In a loader's worker, or in a trace."""
        if (
            torch.utils.data.get_worker_info()
            or torch.jit.is_tracing()
            or any(isinstance(each, torch.fx.Proxy) for each in args)
        ):
            return True
        return any(is_traced(getattr(tensor, "_local_tensor", tensor)) for _, tensor in tensors_in((args, kwargs)))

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
            if next(module.parameters(), None) is None:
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

    def _find_trained(self) -> None:
        """Where no module's call has shown us the model, as in a compiled function."""
        for optimizer in self._models.optimizers:
            if optimizer not in self._searched:
                self._searched.add(optimizer)
                if not self._models.holds(weights_of(optimizer)):
                    self._models.find()

    def backward(self, args: Any, kwargs: Any, _: bool) -> Observation:
        if self._is_paused or self._is_in_backward or self._is_elsewhere(args, kwargs):
            return
        self._find_trained()
        roots = [plain(tensor) for _, tensor in tensors_in(args[0] if args else kwargs["tensors"])]
        given = [plain(tensor) for _, tensor in tensors_in(args[1] if len(args) > 1 else kwargs.get("grad_tensors"))]
        terms = [root * factor for root, factor in zip(roots, given)] if len(given) == len(roots) else roots
        scale, self._loss_scale = self._loss_scale, 1.0
        self.notes.before_backward(sum(float(term.float().sum()) for term in terms) / scale)
        was_inside, self._is_inside, self._is_in_backward = self._is_inside, True, True
        try:
            yield args, kwargs
        finally:
            self._is_inside, self._is_in_backward = was_inside, False
        self.notes.after_backward(scale)

    def new_optimizer(self, args: Any, kwargs: Any, _: bool) -> Observation:
        """torch 1.13 has no hook for all optimizers."""
        yield args, kwargs
        kind = type(args[0])
        self._models.add_optimizer(args[0])
        if not getattr(kind.step, "_is_recorded", False) or "step" not in vars(kind):
            self.wrap(kind, "step", self.step)

    def step(self, args: Any, kwargs: Any, _: bool) -> Observation:
        if self._is_paused or self._is_in_step or self._is_in_backward:
            return
        optimizer, closure = args[0], args[1] if len(args) > 1 else kwargs.get("closure")
        calls = 0

        def around_closure(args: Any, kwargs: Any, _: bool) -> Observation:
            """Lightning runs the forward and backward pass in here. LBFGS does so many times, and we note the first."""
            nonlocal calls
            calls += 1
            if calls == 1:
                yield args, kwargs
                self.notes.before_update(optimizer)
                self._is_paused = True

        self._find_trained()
        if callable(closure):
            holder = types.SimpleNamespace(closure=lambda *args, **kwargs: closure(*args, **kwargs))
            self.wrap(holder, "closure", around_closure)
            if len(args) > 1:
                args = (optimizer, holder.closure, *args[2:])
            else:
                kwargs = {**kwargs, "closure": holder.closure}
        else:
            self.notes.before_update(optimizer)
        self._is_in_step = True
        try:
            yield args, kwargs
        finally:
            self._is_in_step, self._is_paused = False, self._has_failed
        if not self._has_failed and (calls or not callable(closure)):
            self.notes.after_update(optimizer, is_iterative=calls > 1)

    def next_batch(self, args: Any, kwargs: Any, _: bool) -> Observation:
        is_training = self._models.optimizers and torch.is_grad_enabled()
        if is_training and not (self._is_paused or self._is_elsewhere((), {})):
            yield (self.notes.loaded((yield args, kwargs)),)

    def scale_loss(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield args, kwargs
        self._loss_scale = args[0].get_scale()

    def new_autocast(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield args, kwargs
        if getattr(args[0], "_enabled", False):
            self._autocast = str(args[0].fast_dtype).replace("torch.", "")
