"""See backward passes and optimizer steps, for `record` and `diagnose` alike."""

from __future__ import annotations

import os
import traceback
import types
import weakref
from typing import Any, Callable, Generic, TypeVar

import torch

from .models import Models, weights_of
from .seeds import AfterImport
from .start import note_fault
from .summaries import is_traced, plain, tensors_in
from .wrapping import Observation, hide_from_compiler, wrap

LOSSES = (
    *("cross_entropy", "nll_loss", "mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "kl_div", "ctc_loss"),
    *("binary_cross_entropy", "binary_cross_entropy_with_logits"),
)


class StepNotes:
    """What the hooks tell of each step."""

    def before_backward(self, loss: float, roots: list[Any]) -> None:
        raise NotImplementedError

    def after_backward(self, scale: float) -> None:
        """`scale` is what a GradScaler has multiplied the loss by."""
        raise NotImplementedError

    def before_update(self, optimizer: Any) -> None:
        raise NotImplementedError

    def after_update(self, optimizer: Any, *, is_iterative: bool) -> None:
        raise NotImplementedError


N = TypeVar("N", bound=StepNotes)


def scaler_class() -> Any:
    return getattr(torch.amp, "GradScaler", None) or torch.cuda.amp.GradScaler


class StepHooks(Generic[N]):
    def __init__(self, settings: dict[str, Any], new_notes: Callable[[dict[str, Any], Models], N]) -> None:
        self._settings, self._new_notes, self._models = settings, new_notes, Models()
        self._searched: weakref.WeakSet[Any] = weakref.WeakSet()
        self._has_failed = False
        self.forget()

    def attach(self, after_import: AfterImport) -> None:
        self.wrap(torch.autograd, "backward", self.backward)
        self.wrap(torch.optim.Optimizer, "__init__", self.new_optimizer)
        self.wrap(torch.optim.Optimizer, "__setstate__", self.new_optimizer)
        self.wrap(scaler_class(), "scale", self.scale_loss)
        after_import("torch._dynamo.eval_frame", hide_from_compiler)
        os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        """A forked rank writes notes of its own."""
        self._notes: N | None = None
        self._is_inside = False
        """Of an outermost call or a backward pass."""
        self._is_in_backward = self._is_in_step = self._is_paused = False
        self._loss_scale = 1.0

    @property
    def notes(self) -> N:
        self._notes = self._notes or self._new_notes(self._settings, self._models)
        return self._notes

    def wrap(self, owner: Any, name: str, observer: Any, *, is_traced: bool = False) -> None:
        wrap(owner, name, observer, self._give_up, is_traced=is_traced)

    def _give_up(self) -> None:
        self._is_paused = self._has_failed = True
        note_fault(self._settings, f"the recorder failed:\n{traceback.format_exc()}")

    def _is_elsewhere(self, args: Any, kwargs: Any) -> bool:
        """In a loader's worker, or in a trace."""
        if (
            torch.utils.data.get_worker_info()
            or torch.jit.is_tracing()
            or any(isinstance(each, torch.fx.Proxy) for each in args)
        ):
            return True
        return any(is_traced(getattr(tensor, "_local_tensor", tensor)) for _, tensor in tensors_in((args, kwargs)))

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
        for optimizer in self._models.optimizers:  # torch 2.0's compiler takes the outermost wrapper off.
            self._wrap_step(type(optimizer))
        roots = [tensor for _, tensor in tensors_in(args[0] if args else kwargs["tensors"])]
        given = [plain(tensor) for _, tensor in tensors_in(args[1] if len(args) > 1 else kwargs.get("grad_tensors"))]
        terms = list(map(plain, roots))
        terms = [term * factor for term, factor in zip(terms, given)] if len(given) == len(terms) else terms
        scale, self._loss_scale = self._loss_scale, 1.0
        self.notes.before_backward(sum(float(term.float().sum()) for term in terms) / scale, roots)
        was_inside, self._is_inside, self._is_in_backward = self._is_inside, True, True
        try:
            yield args, kwargs
        finally:
            self._is_inside, self._is_in_backward = was_inside, False
        self.notes.after_backward(scale)

    def new_optimizer(self, args: Any, kwargs: Any, _: bool) -> Observation:
        """torch 1.13 has no hook for all optimizers."""
        yield args, kwargs
        self._models.add_optimizer(args[0])
        self._wrap_step(type(args[0]))

    def _wrap_step(self, kind: Any) -> None:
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

    def scale_loss(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield args, kwargs
        self._loss_scale = args[0].get_scale()
