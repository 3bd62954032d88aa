"""What one process notes, step by step. `compare/recording.py` describes each field."""

from __future__ import annotations

import glob
import itertools
import json
import os
import sys
from collections import Counter
from typing import Any

import torch

from .forward import ForwardPass, in_place_of
from .gradients import Gradients
from .models import Models, unwrapped, weights_of
from .optimizers import planned_steps, settings_of, take_settings
from .randomness import random_state, share_random_state
from .ranks import rank_and_count, stop_command
from .step_hooks import StepNotes
from .summaries import describe_data, dtype_of, plain, replace_tensors, sample, summary, tensors_in
from .track import FollowedTrack, LeftTrack, Track, share_plain_values

_MOST_PASSES, _MOST_LAYERS, _MOST_BATCHES = 512, 4000, 256
"""In one step."""


class Notes(StepNotes):
    def __init__(self, settings: dict[str, Any], models: Models) -> None:
        self._settings, self._models = settings, models
        rank, self._ranks = rank_and_count()
        self._number_of_process, self._stem = _claim(settings["folder"], rank)
        self._track = self._open_track()
        self._samples: dict[str, Any] = {}
        """Of each weight, as it was last seen."""
        self._trainable: dict[str, bool] = {}
        self._gradients = Gradients({}, 1.0)
        self._number, self._batches_loaded = 0, 0
        self._begin_step()
        facts = {"rank": rank, "number": self._number_of_process, "prefix": sys.prefix, "executable": sys.executable}
        facts["pid"] = os.getpid()
        self.write({"process": facts})

    def write(self, note: dict[str, Any]) -> None:
        with open(f"{self._stem}.notes", "a", encoding="utf-8") as file:
            file.write(json.dumps(note) + "\n")

    def _open_track(self) -> Track:
        if self._settings["follow"]:
            stem = os.path.join(self._settings["follow"], os.path.basename(self._stem))
            return FollowedTrack(stem, jitter=self._settings["jitter"])
        room = self._settings["room"] - sum(
            map(os.path.getsize, glob.glob(f"{glob.escape(self._settings['folder'])}/*.tensors"))
        )
        return LeftTrack(self._stem, room // self._ranks) if self._settings["room"] else Track()

    def _begin_step(self) -> None:
        self._step: dict[str, Any] = {"passes": {}, "losses": [], "batches": [], "moved": {}}
        self._calls: Counter[str] = Counter()
        self._has_begun = False
        self._switched: list[Any] = []

    def meet_weights(self, *, is_late: bool = False) -> dict[str, Any]:
        """Note those that are new to us, and return all. `is_late` says that they may have been used already."""
        found = self._models.weights()
        values = {name: plain(weight) for name, (_, weight) in found.items()}
        values = {name: value for name, value in values.items() if value is not None}
        new = {name: value for name, value in values.items() if name not in self._samples}
        if new:
            self._track.rename({name: list(value.shape) for name, value in values.items()})
        table = {}
        for name, value in new.items():
            model, weight = found[name]
            self._trainable[name] = weight.requires_grad
            table[name] = {"model": model, "shape": list(value.shape), "dtype": dtype_of(value), "step": self._number}
            is_buffer = model is not None and not isinstance(weight, torch.nn.Parameter) and not weight.requires_grad
            table[name].update(trainable=weight.requires_grad, is_buffer=is_buffer, is_late=is_late)
            table[name]["initial"] = summary(value)
            table[name]["is_set"] = self._track.weight("trainable" if weight.requires_grad else "frozen", name, value)
            self._samples[name] = sample(value)
        if table:
            self.write({"weights": table})
        return {name: found[name][1] for name in values}

    def begin(self, *, is_late: bool) -> None:
        """At the first sign of a step: note what has changed the weights since the last one."""
        if self._has_begun:
            return
        if self._number >= self._settings["steps"]:
            self.write({"stopped": True})
            stop_command(self._settings, self._ranks)
        self._has_begun, moment = True, f"{self._number} begin"
        weights = self.meet_weights(is_late=is_late)
        self._step["random"] = random_state()
        self._step["switched"] = [name for name, each in weights.items() if each.requires_grad != self._trainable[name]]
        for name, value in ((name, plain(weight)) for name, weight in weights.items()):
            now, before = sample(value), self._samples[name]
            has_moved = now.shape != before.shape or not torch.equal(now.cpu().nan_to_num(), before.cpu().nan_to_num())
            if has_moved:
                self._step["moved"][name] = _change(before, now)
            if has_moved or self._track.has(moment, name):
                self._track.weight(moment, name, value)
                self._samples[name] = sample(value)

    def begin_pass(self, name: str, called: Any, args: Any, kwargs: Any) -> tuple[ForwardPass | None, Any, Any]:
        self.begin(is_late=False)
        passes = self._step["passes"]
        if len(passes) >= _MOST_PASSES:
            return None, args, kwargs
        key = f"{name}#{self._calls[name]}"
        self._calls[name] += 1
        forward = ForwardPass(
            f"{self._number} {key}", name, _MOST_LAYERS - sum(len(p["layers"]) for p in passes.values())
        )
        passes[key] = forward.notes
        if self._settings["without_chance"]:
            share_random_state(self._track, f"{self._number} {key}")
        if isinstance(called, torch.nn.Module):
            old = self._track.old_step(self._number).get("passes", {}).get(key, {})
            own = {self._models.name_of(each): not each.training for each in self._switched}
            self._switched += forward.take_modes(called, self._models, old)
            forward.notes["modules"].update(
                {name: mode for name, mode in own.items() if name in forward.notes["modules"]}
            )
            called = unwrapped(called).forward
        return (forward, *forward.take_inputs(called, args, kwargs, self._track))

    def loaded(self, batch: Any) -> Any:
        """Labels that the model never sees show only here."""
        tensors = {path: plain(tensor) for path, tensor in itertools.islice(tensors_in(batch), 64)}
        tensors = {path: tensor for path, tensor in tensors.items() if tensor is not None}
        if len(self._step["batches"]) >= _MOST_BATCHES:
            return batch
        self._step["batches"].append({path: describe_data(tensor) for path, tensor in tensors.items()})
        if not self._settings["without_chance"]:
            return batch
        # Only on the second look: loaders read ahead, and a release that reads one batch more would shift them all.
        key, self._batches_loaded = f"batch {self._batches_loaded}", self._batches_loaded + 1
        if not tensors:
            return share_plain_values(self._track, key, batch)
        for path, tensor in tensors.items():
            self._track.keep(f"{key} {path}", tensor)
        old = {path: self._track.fetch(f"{key} {path}") for path in tensors}
        if any(old[path] is None and tensor.dim() > 1 for path, tensor in tensors.items()):
            old = {path: each for path, each in old.items() if each is not None and each.shape == tensors[path].shape}
        return replace_tensors(batch, lambda path, own: in_place_of(own, old.get(path)))

    def before_backward(self, loss: float, roots: list[Any]) -> None:
        self.begin(is_late=True)
        self._step["losses"].append((loss, random_state()))

    def after_backward(self, scale: float) -> None:
        self._gradients = Gradients(self.meet_weights(is_late=True), scale)

    def before_update(self, optimizer: Any) -> None:
        self.begin(is_late=True)
        weights = self._weights = self.meet_weights(is_late=True)
        own = set(map(id, weights_of(optimizer)))
        self._stepped: dict[str, Any] = {name: weight for name, weight in weights.items() if id(weight) in own}
        names = {id(weight): name for name, weight in self._stepped.items()}
        scale = getattr(optimizer, "grad_scale", None)  # A fused optimizer unscales by itself.
        final = self._gradients.later(self._stepped, 1.0 if scale is None else float(scale))
        gradients = {name: each for name, each in self._gradients.summaries.items() if name in self._stepped}
        gradients = gradients or final  # A loop may set them itself, from `autograd.grad`.
        self._step.update(optimizer=type(optimizer).__name__, gradients=gradients, groups=[])
        if final != gradients:
            self._step["final_gradients"] = final
        if not self._number:
            self.write({"planned_steps": planned_steps(optimizer), "libraries": _libraries_in_use(self._models)})
        old_groups = self._track.old_step(self._number).get("groups", ())
        old = {name: group["settings"] for group in old_groups for name in group["weights"]}
        self._own_settings = []
        for group in optimizer.param_groups:
            members = [names[id(weight)] for weight in group["params"] if id(weight) in names]
            noted = {"weights": members, "settings": settings_of(group)}
            theirs = [old[name] for name in map(self._track.old_name, members) if name in old]
            self._own_settings.append(take_settings(group, theirs))
            self._step["groups"].append({**noted, "applied": settings_of(group)} if self._own_settings[-1] else noted)
        for name, weight in self._stepped.items():
            self._samples[name] = sample(plain(weight))
            if name in final and weight.grad.layout == torch.strided:
                self._track.weight(f"{self._number} gradient", name, plain(weight.grad))

    def after_update(self, optimizer: Any, *, is_iterative: bool) -> None:
        for group, own in zip(optimizer.param_groups, self._own_settings):
            group.update(own)
        for module in self._switched:
            module.training = not module.training
        updates = {}
        for name, weight in self._stepped.items():
            value = plain(weight)
            now = sample(value)
            if weight.requires_grad or weight.grad is not None or not torch.equal(now, self._samples[name]):
                updates[name] = _change(self._samples[name], now)
                is_set = self._track.weight(f"{self._number} end", name, value)
                self._samples[name] = sample(value) if is_set else now
        for name, weight in self._weights.items():
            if name not in updates and self._track.has(f"{self._number} end", name):  # Only the old run trains it.
                self._track.weight(f"{self._number} end", name, plain(weight))
                self._samples[name] = sample(plain(weight))
        self._weights = self._stepped = {}
        if self._settings["without_chance"]:
            share_random_state(self._track, f"{self._number} end")
        on_track = self._track.end_step(self._number)
        self.write({"step": {**self._step, "updates": updates, "is_iterative": is_iterative, "on_track": on_track}})
        self._number += 1
        self._begin_step()


def _claim(folder: str, rank: int) -> tuple[int, str]:
    """A command may train in several processes, one after another."""
    number = 0
    while True:
        stem = os.path.join(folder, f"{number}-{rank}")
        try:
            open(f"{stem}.notes", "x").close()
        except FileExistsError:
            number += 1
        else:
            return number, stem


def _change(before: Any, now: Any) -> tuple[float, list[float]]:
    """With the size of the weight, by which rounding goes."""
    return summary(now)[0], summary(now - before.to(now.device) if now.shape == before.shape else now)


def _libraries_in_use(models: Models) -> list[str]:
    """Those whose code leads to this step, or whose modules the models have."""
    names = {type(module).__module__ for _, module in models.modules()}
    frame: Any = sys._getframe()
    while frame:
        names.add(str(frame.f_globals.get("__name__")))
        frame = frame.f_back
    return sorted(
        {
            name.partition(".")[0]
            for name in names
            if "-packages/" in str(getattr(sys.modules.get(name), "__file__", ""))
        }
    )
