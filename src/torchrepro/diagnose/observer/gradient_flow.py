"""Follow each gradient from its backward pass, through clipping, to the step that applies it and to its clearing."""

from __future__ import annotations

import math
from typing import Any

from ...compare.recorder.models import Models, weights_of
from ...compare.recorder.summaries import plain
from .facts import Clipping, Facts, Moment
from .losses import leaves_of
from .places import now
from .tensors import gradient_norm


class GradientFlow:
    """It knows the optimizers' weights by their ids."""

    def __init__(self, facts: Facts, models: Models) -> None:
        self._facts, self._models = facts, models
        self._norms: dict[int, float | None] = {}
        """As the last backward pass or step left them."""
        self._waiting: list[tuple[set[int], Moment]] = []
        """Backward passes, each with those of its gradients that are neither applied nor cleared."""
        self.unapplied: set[int] = set()
        """Gradients that a backward pass has added to since their last step."""
        self._applied: set[int] = set()
        """Gradients that a step has used, and that nothing has touched since."""
        self._added_to: set[int] = set()
        """Those of them that have since been through another backward pass."""
        self._cleared: list[Moment] = []
        self._set_by_hand: set[int] = set()
        self._is_for_weights_alone = False
        self.scale = 1.0
        """What a GradScaler has multiplied the gradients by."""

    def _held(self) -> list[Any]:
        return [weight for optimizer in self._models.optimizers for weight in weights_of(optimizer)]

    def _read_norms(self, known: dict[int, float | None] | None = None) -> dict[int, float | None]:
        """`known` has those that were just taken."""
        return {
            id(each): known[id(each)] if known and id(each) in known else gradient_norm(each) for each in self._held()
        }

    def look(self, known: dict[int, float | None] | None = None) -> None:
        """Note what the loop itself has done to the gradients since we last saw them."""
        norms = self._read_norms(known)
        left = {key for key, norm in norms.items() if norm}
        self._set_by_hand = (self._set_by_hand | {key for key in left if norms[key] != self._norms.get(key)}) & left
        self._norms = norms
        self.unapplied &= left
        self._applied &= left - self._set_by_hand
        self._cleared += [at for keys, at in self._waiting if not keys & left]
        self._waiting = [(keys & left, at) for keys, at in self._waiting if keys & left]

    def before_backward(self, roots: list[Any], weights: dict[str, Any], *, weights_have_moved: bool) -> None:
        self.look()
        self._added_to = set(self._applied)
        if weights_have_moved:  # Something has used the gradients, as SAM does.
            self._cleared = []
        # An attack on the inputs makes gradients that are meant to be thrown away.
        self._is_for_weights_alone = set(map(id, leaves_of(roots))) <= set(map(id, [*self._held(), *weights.values()]))

    def after_backward(self, known: dict[int, float | None], scale: float) -> None:
        norms = self._read_norms(known)
        grown = {key for key, norm in norms.items() if norm and norm != self._norms.get(key)}
        self._norms, self.scale = norms, scale
        self.unapplied |= grown
        if grown and self._is_for_weights_alone:
            self._waiting.append((grown, now(self._facts)))

    def note_unscaling(self) -> None:
        self.scale, self._norms = 1.0, self._read_norms()

    def note_clipping(self, limit: float, norm: Any) -> None:
        self._norms = self._read_norms()
        if not math.isfinite(limit):  # A way to read the norm.
            return
        at = now(self._facts)
        clipping = next((each for each in self._facts.clippings if each.first.place == at.place), None)
        if clipping is None:
            clipping = Clipping(at)
            self._facts.clippings.append(clipping)
        is_empty = plain(norm) is not None and float(plain(norm).sum()) == 0
        if self.unapplied or self._set_by_hand or not self._facts.optimizers:
            clipping.calls_in_time += 1
            clipping.empty_calls += is_empty
        clipping.scale = max(clipping.scale, self.scale if limit < self.scale else 1)

    def before_update(self, optimizer: Any, known: dict[int, float | None]) -> tuple[set[int], set[int]]:
        """The gradients that still hold what an earlier step applied, and those that the loop has set itself."""
        self.look(known)
        own = set(map(id, weights_of(optimizer)))
        set_by_hand, self._set_by_hand = self._set_by_hand & own, self._set_by_hand - own
        # Where the loop has put other gradients in their place, it may have made those from the ones that it cleared.
        if self._cleared and not set_by_hand:
            self._facts.discarded.append(self._cleared[0])
        uncleared = self._added_to & self._applied & own
        self._cleared, self._waiting = [], [(keys, at) for keys, at in self._waiting if not keys & own]
        self.unapplied -= own
        return uncleared, set_by_hand

    def after_update(self, optimizer: Any) -> None:
        norms = {id(weight): gradient_norm(weight) for weight in weights_of(optimizer)}
        self._norms.update(norms)
        self._applied |= {key for key, norm in norms.items() if norm}
        self._added_to -= set(norms)

    def note_skipped_step(self) -> None:
        self._waiting, self._cleared = [], []
