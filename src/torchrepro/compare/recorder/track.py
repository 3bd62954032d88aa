"""The old run's whole tensors. It leaves them in a private folder, and a later run is set to them as it goes."""

from __future__ import annotations

import json
import os
from typing import Any

import torch

from .pairing import pair_names
from .summaries import dtype_of, memory_of, signs


class Track:
    """That of a run which neither leaves one nor follows one."""

    def keep(self, key: str, tensor: Any) -> None:
        pass

    def fetch(self, key: str) -> Any:
        return None

    def weight(self, moment: str, name: str, tensor: Any) -> bool:
        """Keep it, or set it to the old run's, and say whether it was set.

        `moment` is a point in a step, or `trainable` or `frozen` for a weight that is seen for the first time.
        """
        return False

    def has(self, moment: str, name: str) -> bool:
        return False

    def rename(self, shapes: dict[str, list[int]]) -> None:
        pass

    def old_name(self, name: str) -> str:
        return name

    def old_step(self, number: int) -> dict[str, Any]:
        return {}

    def end_step(self, number: int) -> bool:
        """Whether the step was on the old run's track."""
        return False


class LeftTrack(Track):
    def __init__(self, stem: str, limit: int) -> None:
        self._stem, self._limit, self._room = stem, limit, limit
        self._places: dict[str, tuple[int, str, list[int]]] = {}

    def keep(self, key: str, tensor: Any) -> None:
        self._room -= tensor.numel() * tensor.element_size()
        if self._room < 0:
            return
        tensor = tensor.cpu().contiguous()
        with open(f"{self._stem}.tensors", "ab") as file:
            self._places[key] = (file.tell(), dtype_of(tensor), list(tensor.shape))
            file.write(memory_of(tensor))

    def weight(self, moment: str, name: str, tensor: Any) -> bool:
        # A large frozen model is nearly always the same in both runs, and must leave room for the steps.
        if moment != "frozen" or self._room - tensor.numel() * tensor.element_size() > self._limit / 2:
            self.keep(f"{moment} {name}", tensor)
        return False

    def end_step(self, number: int) -> bool:
        """A step that did not fit under the limit is left out whole."""
        if self._room >= 0:
            with open(f"{self._stem}.places", "a", encoding="utf-8") as file:
                file.write(json.dumps(self._places) + "\n")
        self._places = {}
        return False


class FollowedTrack(Track):
    def __init__(self, stem: str, *, jitter: float) -> None:
        """Each weight is moved by that share of itself, which shows how far rounding alone can carry."""
        self._stem, self._jitter = stem, jitter
        steps, notes = _lines(f"{stem}.places"), _lines(f"{stem}.notes")
        self._length, self._number = len(steps), 0
        self._places = {key: place for step in steps for key, place in step.items()}
        self._steps = [note["step"] for note in notes if "step" in note]
        self._shapes = {name: each["shape"] for note in notes for name, each in note.get("weights", {}).items()}
        self._old_names: dict[str, str] = {}
        self._last_known: dict[str, str] = {}

    def fetch(self, key: str) -> Any:
        if key not in self._places:
            return None
        offset, dtype, shape = self._places[key]
        tensor = torch.empty(shape, dtype=getattr(torch, dtype), device="cpu")
        with open(f"{self._stem}.tensors", "rb") as file:
            file.seek(offset)
            file.readinto(memory_of(tensor))
        return tensor

    def weight(self, moment: str, name: str, tensor: Any) -> bool:
        if moment in ("trainable", "frozen"):
            moment = "trainable" if self.has("trainable", name) else "frozen"
        key, is_gradient = f"{moment} {self.old_name(name)}", moment.endswith("gradient")
        if not is_gradient and self._number < self._length:
            # Where only this run has changed it, the old run still has what it had.
            key = self._last_known[name] = key if key in self._places else self._last_known.get(name, key)
        old = self.fetch(key)
        if old is None or old.shape != tensor.shape or old.is_floating_point() != tensor.is_floating_point():
            return False
        if self._jitter and not is_gradient and old.is_floating_point():
            pattern = signs(old.device)
            for part in old.view(-1).split(len(pattern)):
                part.copy_(part * (1 + self._jitter * pattern[: len(part)]))
        tensor.copy_(old)
        return True

    def has(self, moment: str, name: str) -> bool:
        return f"{moment} {self.old_name(name)}" in self._places

    def rename(self, shapes: dict[str, list[int]]) -> None:
        self._old_names = pair_names(self._shapes, shapes)

    def old_name(self, name: str) -> str:
        return self._old_names.get(name, name)

    def old_step(self, number: int) -> dict[str, Any]:
        return self._steps[number] if number < min(self._length, len(self._steps)) else {}

    def end_step(self, number: int) -> bool:
        self._number = number + 1
        return number < self._length


def share_plain_values(track: Track, key: str, batch: Any) -> Any:
    """The old run's batch in place of one without tensors, such as prompts that are tokenized later."""
    try:
        text = json.dumps(batch)
    except (TypeError, ValueError):
        return batch
    if json.loads(text) != batch:
        return batch
    track.keep(key, torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8))
    old = track.fetch(key)
    return batch if old is None else json.loads(bytes(memory_of(old)))


def _lines(path: str) -> list[Any]:
    if not os.path.exists(path):
        return []
    with open(path, "rb") as file:
        return [json.loads(line) for line in file if line.endswith(b"\n")]
