"""Wrap torch, and pass what it does to the watchers."""

from __future__ import annotations

import atexit
import threading
from functools import partial
from typing import Any

import torch
from torch.optim import lr_scheduler
from torch.utils.data._utils import fetch

from ...compare.recorder.seeds import AfterImport
from ...compare.recorder.step_hooks import LOSSES, StepHooks, scaler_class
from ...compare.recorder.wrapping import Observation
from . import loaders
from .layers import has_parameters
from .notes import Notes
from .places import is_called_by_user, now
from .state_dicts import is_live_state
from .tensors import first_float

_SCHEDULERS = ("LRScheduler", "_LRScheduler", "ReduceLROnPlateau", "SequentialLR", "ChainedScheduler")
_PASSES_SAVED = 8
"""In a row. A long evaluation shows nothing new after its first few."""


def attach(settings: dict[str, Any], after_import: AfterImport) -> None:
    hooks = Hooks(settings, Notes)
    hooks.attach(after_import)
    hooks.wrap(torch.nn.Module, "__call__", hooks.module_call, is_traced=True)
    hooks.wrap(torch.nn.Module, "state_dict", hooks.take_state)
    hooks.wrap(torch.nn.Module, "load_state_dict", hooks.load_state)
    for name in LOSSES:
        observer = partial(hooks.loss_call, getattr(torch.nn.functional, name))
        hooks.wrap(torch.nn.functional, name, observer, is_traced=True)
    hooks.wrap(torch.autograd, "grad", hooks.autograd_grad, is_traced=True)
    for name in ("clip_grad_norm_", "clip_grad_value_"):
        hooks.wrap(torch.nn.utils, name, hooks.clip, is_traced=True)
        setattr(torch.nn.utils.clip_grad, name, getattr(torch.nn.utils, name))
    hooks.wrap(scaler_class(), "unscale_", hooks.unscale)
    hooks.wrap(scaler_class(), "step", hooks.scaler_step)
    for name in (each for each in _SCHEDULERS if "__init__" in vars(getattr(lr_scheduler, each, int))):
        hooks.wrap(getattr(lr_scheduler, name), "__init__", hooks.new_scheduler)
    hooks.wrap(torch.utils.data.dataloader._BaseDataLoaderIter, "__next__", hooks.next_batch)
    hooks.wrap(fetch._MapDatasetFetcher, "fetch", hooks.fetch_by_index)
    hooks.wrap(fetch._IterableDatasetFetcher, "fetch", hooks.fetch_from_stream)
    after_import("transformers.data.data_collator", hooks.attach_to_collators)
    atexit.register(hooks.save_last)


class Hooks(StepHooks[Notes]):
    _passes_saved = (0, 0)
    """After how many backward passes, and how many."""

    def forget(self) -> None:
        super().forget()
        self._thread: int | None = None
        self._has_trained = False

    def wrap(self, owner: Any, name: str, observer: Any, *, is_traced: bool = False) -> None:
        def in_one_thread(args: Any, kwargs: Any, is_compiled: bool) -> Observation:
            if name in ("__init__", "__setstate__") or self._is_watched_thread(is_training=name == "backward"):
                yield from observer(args, kwargs, is_compiled)

        super().wrap(owner, name, in_one_thread, is_traced=is_traced)

    def _is_watched_thread(self, *, is_training: bool) -> bool:
        """The first to run a backward pass, and until then the first of all. On a GPU, autograd has threads too."""
        if self._thread is None or (is_training and not self._has_trained):
            self._thread = threading.get_ident()
        self._has_trained |= is_training
        is_autograds = self._is_in_backward and type(threading.current_thread()).__name__ == "_DummyThread"
        return self._thread == threading.get_ident() or is_autograds

    def save_last(self) -> None:
        if self._notes and not self._has_failed:
            self._notes.save()

    def module_call(self, args: Any, kwargs: Any, is_compiled: bool) -> Observation:
        if is_compiled or self._is_paused:
            return
        module, inputs = args[0], (args[1:], kwargs)
        if self._is_inside:
            if self._notes and not self._is_elsewhere(args, kwargs):
                yield from self._layer_call(module, args, kwargs)
            return
        if next(torch.nn.Module.parameters(module), None) is None or self._is_elsewhere(args, kwargs):
            return
        notes, name = self.notes, self.notes.structure.name_of(module, is_inner=False)
        notes.structure.meet(module)
        notes.passes.begin(module, inputs)
        notes.layers.begin_pass(name or "", inputs)
        notes.losses.begin_pass(kwargs)
        self._is_inside = notes.is_inside_pass = True
        try:
            output = yield from self._layer_call(module, args, kwargs)
            notes.passes.end(module, output)
        finally:  # Also if it raised, since the facts then explain the error.
            self._is_inside = notes.is_inside_pass = False
            self._save_pass()

    def _save_pass(self) -> None:
        since, count = self._passes_saved
        count = count + 1 if since == self.notes.facts.backward_passes else 1
        self._passes_saved = (self.notes.facts.backward_passes, count)
        if count <= _PASSES_SAVED:
            self.notes.save()

    def _layer_call(self, module: Any, args: Any, kwargs: Any) -> Any:
        is_layer = has_parameters(module)
        name = self.notes.structure.name_of(module, is_inner=True) if is_layer else self._models.name_of(module)
        output = yield args, kwargs
        if name is not None and is_layer:
            inputs = (args[1:], kwargs)
            self.notes.layers.note_call(name, module, inputs, output, is_in_backward=self._is_in_backward)
        if name is not None and not self._is_in_backward:
            self.notes.layers.note_value("output", name or type(module).__name__, first_float(output))
        return output

    def loss_call(self, function: Any, args: Any, kwargs: Any, is_compiled: bool) -> Observation:
        if is_compiled or self._is_paused or not torch.is_grad_enabled() or self._is_elsewhere(args, kwargs):
            return
        result = yield args, kwargs
        self.notes.passes.note_data((args, kwargs))
        if self.notes.losses.note_call(function, args, kwargs, result):
            self.notes.save()

    def autograd_grad(self, args: Any, kwargs: Any, _: bool) -> Observation:
        if self._notes and not self._is_in_backward:
            self._notes.facts.circumstances["autograd_grad"] = True
        yield args, kwargs

    def clip(self, args: Any, kwargs: Any, is_compiled: bool) -> Observation:
        if is_compiled or self._is_paused or self._is_in_backward:
            return
        limit = args[1] if len(args) > 1 else kwargs.get("max_norm", kwargs.get("clip_value"))
        self.notes.gradients.look()
        norm = yield args, kwargs
        self.notes.gradients.note_clipping(float(limit), norm)

    def unscale(self, args: Any, kwargs: Any, _: bool) -> Observation:
        self.notes.gradients.look()
        yield args, kwargs
        self.notes.gradients.note_unscaling()

    def scaler_step(self, args: Any, kwargs: Any, _: bool) -> Observation:
        steps = len(self.notes.facts.steps)
        yield args, kwargs
        if len(self.notes.facts.steps) == steps and args[0].is_enabled():
            self.notes.note_skipped_step()

    def new_optimizer(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield from super().new_optimizer(args, kwargs, _)
        self.notes.updates.number_of(args[0])

    def new_scheduler(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield args, kwargs
        kind = type(args[0])
        self.notes.schedulers.note_new(args[0], self.notes.updates.number_of(args[0].optimizer))
        if not getattr(kind.step, "_is_recorded", False):
            self.wrap(kind, "step", self.scheduler_step)

    def scheduler_step(self, args: Any, kwargs: Any, _: bool) -> Observation:
        yield args, kwargs
        self.notes.schedulers.note_step(args[0])

    def take_state(self, args: Any, kwargs: Any, _: bool) -> Observation:
        if is_called_by_user():
            self.notes.state_dicts.note_taken(args[0])
        yield args, kwargs

    def load_state(self, args: Any, kwargs: Any, _: bool) -> Observation:
        model, state = args[0], args[1] if len(args) > 1 else kwargs.get("state_dict")
        if not hasattr(state, "get"):  # torch will refuse it.
            return
        was_aliased = bool(self.notes.facts.steps) and is_called_by_user() and is_live_state(model, state)
        was_aliased = was_aliased and self.notes.has_trained(model)
        result = yield args, kwargs
        if self.notes.state_dicts.note_load(model, state, result, was_aliased=was_aliased):
            self.notes.save()

    def next_batch(self, args: Any, kwargs: Any, _: bool) -> Observation:
        if not (self._is_paused or self._is_elsewhere((), {})):
            try:
                yield args, kwargs
            except GeneratorExit:  # The epoch has ended.
                self.save_last()
                raise
            self.notes.loaders.note_batch(args[0])

    def fetch_by_index(self, args: Any, kwargs: Any, _: bool) -> Observation:
        info = torch.utils.data.get_worker_info()
        if info and info.num_workers > 1 and not self.notes.facts.worker:
            worker = self.notes.facts.worker = loaders.new_worker(info)
            before = loaders.generator_states(info.dataset)
            yield args, kwargs
            after = loaders.generator_states(info.dataset)
            worker.generators = {name: [state, after[name]] for name, state in before.items() if name in after}
            self.notes.save()

    def fetch_from_stream(self, args: Any, kwargs: Any, _: bool) -> Observation:
        info, fetcher = torch.utils.data.get_worker_info(), args[0]
        if not (info and info.num_workers > 1):
            return
        worker = self.notes.facts.worker = self.notes.facts.worker or loaders.new_worker(info)
        collate = fetcher.collate_fn
        samples: list[Any] = []

        def keep_and_collate(data: Any) -> Any:
            samples.extend(data if fetcher.auto_collation else [data])
            return collate(data)

        fetcher.collate_fn = keep_and_collate
        try:
            yield args, kwargs
        finally:
            fetcher.collate_fn = collate
        if loaders.note_samples(worker, samples):
            self.notes.save()

    def attach_to_collators(self, module: Any) -> None:
        if hasattr(getattr(module, "DataCollatorForLanguageModeling", None), "torch_call"):
            self.wrap(module.DataCollatorForLanguageModeling, "torch_call", self.collate_text)

    def collate_text(self, args: Any, kwargs: Any, _: bool) -> Observation:
        batch, facts = (yield args, kwargs), self.notes.facts
        if not facts.end_token_masked and loaders.masks_the_end_token(args[0], batch):
            facts.end_token_masked = now(facts)
            self.notes.save()
