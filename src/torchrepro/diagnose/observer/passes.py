"""Note each outermost call of a model: its modes, its data, and what becomes of its graph."""

from __future__ import annotations

import weakref
from typing import Any

import torch

from ...compare.recorder.models import Models
from ...compare.recorder.summaries import tensors_in
from .facts import Facts, Mode, Step
from .layers import keeps_statistics
from .places import is_called_from, now, users_place
from .tensors import checksum, dense

_KEPT_GRAPHS = 3
_DDP = torch.nn.parallel.DistributedDataParallel


def _acts_by_mode(module: Any) -> bool:
    rate = vars(module).get("p" if "Dropout" in type(module).__name__ else "dropout")
    return keeps_statistics(module) or (isinstance(rate, float) and rate > 0)


class Passes:
    def __init__(self, facts: Facts, models: Models) -> None:
        self._facts, self._models = facts, models
        self._graphs: weakref.WeakSet[_Graph] = weakref.WeakSet()
        self._syncing: weakref.WeakSet[Any] = weakref.WeakSet()
        """The DDP wrappers whose last forward pass prepared to average the gradients."""
        self._since_backward = 0
        self._begin_step()

    def _begin_step(self) -> None:
        self._modes: dict[str, set[bool]] = {}
        self._acting: dict[str, bool] = {}
        """The layers that act by their mode, and whether they are norms that have never gathered statistics."""
        self._batch: int | None = None
        self._parts: dict[str, tuple[str, set[str]]] = {}
        """Where each outermost module was called, and the modules inside it."""

    def begin(self, model: Any, inputs: Any) -> None:
        facts = self._facts
        facts.passes += 1
        # Where a model's layers are called one by one, as Lightning does, its dropout is outside each of them.
        is_whole = any(map(_acts_by_mode, torch.nn.Module.modules(model))) or not torch.is_grad_enabled()
        modules = torch.nn.Module.modules(model if is_whole else self._models.root_of(model))
        known = ((self._models.name_of(module), module) for module in modules)
        named = [(name, module) for name, module in known if name is not None]
        floats = [tensor for _, tensor in tensors_in(inputs) if tensor.is_floating_point()]
        facts.circumstances.update(
            inference_mode=torch.is_inference_mode_enabled(),
            float64_input=any(tensor.dtype == torch.float64 for tensor in floats),
            trainable_weights=any(weight.requires_grad for weight in torch.nn.Module.parameters(model)),
        )
        if not torch.is_grad_enabled():
            self._note_prediction(model, named)
            return
        self._since_backward += 1
        facts.circumstances.update(second_backward=False, second_forward=self._since_backward > 1)
        if named and named[0][0] not in self._parts:
            self._parts[named[0][0]] = (users_place(), {name for name, _ in named})
        if model.training and facts.optimizers:
            facts.training_pass = facts.training_pass or now(facts)
        for name, module in named:
            self._modes.setdefault(name, set()).add(module.training)
            if not module.training and _acts_by_mode(module):
                counter = module._buffers.get("num_batches_tracked")
                self._acting[name] = counter is not None and not counter and not module.running_mean.any()
        self.note_data(inputs)
        if isinstance(model, _DDP):
            (self._syncing.add if model.require_backward_grad_sync else self._syncing.discard)(model)

    def note_data(self, inputs: Any) -> None:
        if self._facts.ranks > 1:
            for tensor in (dense(each) for _, each in tensors_in(inputs) if not each.requires_grad):
                self._batch = self._batch if tensor is None else checksum(tensor, self._batch or 0)

    def _note_prediction(self, model: Any, named: list[tuple[str, Any]]) -> None:
        noted, step = self._facts.predictions_in_train_mode, len(self._facts.steps)
        if (
            not model.training
            and self._facts.circumstances["trainable_weights"]
            and step not in self._facts.evaluations
        ):
            self._facts.evaluations.append(step)
        if not model.training or (noted and noted[-1].step == step):
            return
        acting = [name for name, module in named if module.training and _acts_by_mode(module)]
        # These run a model in train mode under no_grad on purpose.
        if acting and not any(map(is_called_from, ("utils/checkpoint.py", "optim/swa_utils.py"))):
            noted.append(now(self._facts, *acting))

    def end(self, model: Any, output: Any) -> None:
        node = next((each.grad_fn for _, each in tensors_in(output) if each.grad_fn is not None), None)
        self._facts.circumstances["output_has_graph"] = node is not None
        if node is None or not hasattr(node, "register_hook"):
            return
        graph = _Graph(self._facts, id(model))
        node.register_hook(graph)
        self._graphs.add(graph)
        if self._facts.kept_graphs is None and len(self._graphs) >= _KEPT_GRAPHS:
            kept = [each for each in self._graphs if each.model == graph.model and not each.is_differentiated]
            if len(kept) >= _KEPT_GRAPHS:
                self._facts.kept_graphs = graph.sighting = now(self._facts)

    def before_backward(self, *, is_inside_pass: bool) -> None:
        """Lightning's manual mode runs the backward pass inside DDP's forward pass, and sets the flag itself."""
        if not is_inside_pass and any(not ddp.require_backward_grad_sync for ddp in self._syncing):
            self._facts.backward_alone_unsynced = self._facts.backward_alone_unsynced or now(self._facts)

    def after_backward(self) -> None:
        self._syncing.clear()
        self._since_backward = 0
        self._facts.circumstances["second_backward"] = True

    def end_step(self, step: Step, trained: list[str]) -> None:
        layers = {name.rpartition(".")[0] for name in trained}
        for part, (place, members) in self._parts.items():
            if layers & members:
                in_eval = {name for name in members if self._modes[name] == {False}}
                off = [name for name in self._acting if name in in_eval]
                unmeasured = [name for name in off if self._acting[name] and name in layers]
                step.modes[part] = Mode(place, layers & members <= in_eval, off, unmeasured)
        step.batch, step.pass_place = self._batch, next((place for place, _ in self._parts.values()), "")
        self._begin_step()


class _Graph:
    """A hook on the output of a pass. It lives as long as the graph, and is called if that is differentiated."""

    def __init__(self, facts: Facts, model: int) -> None:
        self._facts, self.model = facts, model
        self.is_differentiated = False
        self.sighting: object = None

    def __call__(self, *gradients: Any) -> None:
        self.is_differentiated = True
        if self.sighting is self._facts.kept_graphs:
            self._facts.kept_graphs = None
