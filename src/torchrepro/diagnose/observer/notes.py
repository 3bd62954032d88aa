"""One process's watchers, the order in which they hear of a step, and the file of their facts."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from typing import Any

from ...compare.recorder.models import Models
from ...compare.recorder.ranks import rank_and_count, stop_command
from ...compare.recorder.step_hooks import StepNotes
from .facts import SUFFIX, Facts, NotFinite, Step
from .gradient_flow import GradientFlow
from .layers import Layers
from .loaders import Loaders
from .losses import Losses
from .model_structure import ModelStructure
from .passes import Passes
from .places import now, users_place
from .schedulers import Schedulers
from .state_dicts import StateDicts
from .updates import Updates
from .weights import Weights

MOST_BACKWARD_PASSES, MOST_SKIPPED_STEPS = 1024, 40
"""With no step between them. By then a GradScaler has halved its scale from 65,536 to far below 1."""


class Notes(StepNotes):
    def __init__(self, settings: dict[str, Any], models: Models) -> None:
        self._settings, self._models = settings, models
        self._path = os.path.join(settings["folder"], f"{time.time_ns()}-{os.getpid()}")
        facts = self.facts = Facts(os.getpid(), sys.executable, sys.prefix, circumstances={"autograd_grad": False})
        self.structure = ModelStructure(facts, models)
        self.layers, self.passes = Layers(facts, self.structure), Passes(facts, models)
        self.losses, self.loaders, self.state_dicts = Losses(facts), Loaders(facts), StateDicts(facts)
        self.weights, self.gradients = Weights(facts, models), GradientFlow(facts, models)
        self.updates, self.schedulers = Updates(facts), Schedulers(facts)
        self.is_inside_pass = False
        self._step: Step | None = None
        self._backward_passes = self._skipped_steps = 0
        """Since the last step."""
        self._is_scaled, self._backward_place = False, ""
        self.save()

    def save(self) -> None:
        """Often, and whole, since the process may end at any time without a word."""
        facts = self.facts
        if facts.ranks == 1:
            facts.rank, facts.ranks = rank_and_count()
        facts.libraries = [name for name in self._settings["libraries"] if name in sys.modules]
        facts.circumstances["stepped"] = bool(facts.steps)
        draft = f"{self._path}.{threading.get_ident()}"
        with open(draft, "w", encoding="utf-8") as file:
            file.write(json.dumps(facts, default=vars))
        os.replace(draft, self._path + SUFFIX)

    def has_trained(self, model: Any) -> bool:
        """Another one, such as the average of several, may be edited through its state on purpose."""
        name = self._models.name_of(model)
        stepped = (weight for optimizer in self.facts.optimizers for weight in optimizer.names)
        owners = {self.facts.weights[weight].model for weight in stepped if weight in self.facts.weights}
        return name is not None and name in owners

    def _stop_if_done(self) -> None:
        is_endless = self._backward_passes >= MOST_BACKWARD_PASSES or self._skipped_steps >= MOST_SKIPPED_STEPS
        if len(self.facts.steps) >= self._settings["steps"] or is_endless:
            kept = self.facts.kept_graphs
            if kept and kept.step == len(self.facts.steps):  # The backward pass that we prevent may be theirs.
                self.facts.kept_graphs = None
            self.facts.is_stopped = True
            self.save()
            stop_command(self._settings, self.facts.ranks)

    def before_backward(self, loss: float, roots: list[Any]) -> None:
        self._stop_if_done()
        self.facts.first_backward = self.facts.first_backward or now(self.facts)
        self.layers.note_loss(loss)
        self.layers.end_passes()
        self.losses.before_backward(roots)
        self.passes.before_backward(is_inside_pass=self.is_inside_pass)
        weights, have_moved = self.weights.look()
        self.gradients.before_backward(roots, weights, weights_have_moved=have_moved)
        self._backward_place = users_place()
        self.save()

    def after_backward(self, scale: float) -> None:
        self.facts.backward_passes += 1
        self._backward_passes += 1
        self._is_scaled |= scale != 1
        norms = self.weights.note_gradients(self.weights.look()[0], is_scaled=self._is_scaled)
        self.gradients.after_backward(norms, scale)
        self.passes.after_backward()
        self.loaders.note_backward()
        self.save()

    def note_skipped_step(self) -> None:
        self.facts.skipped_steps += 1
        self._skipped_steps += 1
        self.gradients.note_skipped_step()
        if self._skipped_steps >= MOST_SKIPPED_STEPS:
            self.weights.note_gradients(self.weights.look()[0], is_scaled=False)
            self.facts.not_finite = self.facts.not_finite or NotFinite(now(self.facts), "gradient")
        self.save()

    def before_update(self, optimizer: Any) -> None:
        self._stop_if_done()
        self._step = None
        if bool(getattr(optimizer, "found_inf", None)):  # A fused optimizer skips the step by itself.
            return
        weights, unapplied = self.weights.look()[0], self.gradients.unapplied.copy()
        norms = self.weights.note_gradients(weights, is_scaled=self._is_scaled)
        uncleared, set_by_hand = self.gradients.before_update(optimizer, norms)
        self._step = self.updates.before(optimizer, weights, unapplied | set_by_hand)
        trained = (each for each in self.facts.weights.values() if each.is_held and each.model is not None)
        self._step.weights = sum(each.latest for each in trained)
        self._step.backward_place = self._backward_place
        self._step.uncleared = [name for name, weight in weights.items() if id(weight) in uncleared]

    def after_update(self, optimizer: Any, *, is_iterative: bool) -> None:
        if self._step is None:
            return
        self.passes.end_step(self._step, self.updates.after(optimizer, self._step))
        self.gradients.after_update(optimizer)
        self.weights.look()
        self.facts.steps.append(self._step)
        self._backward_passes = self._skipped_steps = 0
        self.save()
