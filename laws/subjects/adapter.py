"""The subject of the adapter laws: one peft method, with its options, on one base model.

For a model of your own:

    base = Base(build=MyModel, inputs=lambda: {"x": noise(3, 16)}, layers=["encoder.query", "encoder.value"])
    Adapter("LORA", base, {"r": 4, "use_dora": True})
"""

from __future__ import annotations

import copy
import re
import zlib
from dataclasses import dataclass, field, replace
from typing import Any, Mapping, Sequence

import peft
import torch
from torch import Tensor, nn

from fixtures.evidence import require, setup
from laws.subjects.adapter_bases import Base, noise


@dataclass(frozen=True)
class Adapter:
    method: str
    """A key of peft's registry, such as "LORA"."""
    base: Base
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the method's config. Unless they say otherwise, it targets the layers that the base names."""
    also_trains: Sequence[str] = ()
    """Weights outside the adapted layers that the options ask to train, by the start of their names."""
    edits_base: bool = False
    """The options ask for a change of the base weights, which no switch of adapters can take back."""
    spread: float = 0.2
    """How far `trained` moves each weight."""

    @setup
    def config(self) -> Any:
        config_class = peft.PEFT_TYPE_TO_CONFIG_MAPPING[self.method]
        options = {"task_type": self.base.task, **copy.deepcopy(dict(self.options))}
        if "target_modules" in config_class.__dataclass_fields__:
            options.setdefault("target_modules", list(self.base.layers))
        return config_class(**options)

    @setup
    def plain(self) -> nn.Module:
        """The base model, the same each time."""
        torch.manual_seed(0)
        return self.base.build().eval()

    @setup
    def new(self, name: str = "default") -> Any:
        """One law calls get_peft_model itself. For the others it only prepares."""
        return peft.get_peft_model(self.plain(), self.config(), adapter_name=name).eval()

    @setup
    def trained(self, name: str = "default", seed: int = 0) -> Any:
        """In eval mode, with every trainable weight moved: at its start an adapter does nothing, right or wrong."""
        model = self.new(name)
        start = self.output(model)
        self.move(model, seed)
        require((self.output(model) - start).norm() > 0.01 * start.norm(), "the adapter has no effect on the output")
        return model

    @setup
    def mergeable(self) -> Any:
        """The trained model. Most methods that cannot merge say so when asked, but not always these two."""
        require(self.method not in ("POLY", "ADAPTION_PROMPT"), "the method has no merged form")
        return self.trained()

    @setup
    def in_float64(self) -> Any:
        """The trained model, if it can run in float64."""
        model = self.trained().double()
        self.output(model, **{name: x.double() for name, x in self.inputs().items() if x.is_floating_point()})
        return model

    def move(self, model: nn.Module, seed: int = 0) -> None:
        for name, weight in trainable(model).items():
            weight.data += self.spread * noise(*weight.shape, seed=seed + zlib.crc32(name.encode()))

    def inputs(self, with_tasks: bool = False) -> dict[str, Tensor]:
        needs_tasks = with_tasks and self.method in ("POLY", "MULTITASK_PROMPT_TUNING")
        return {**self.base.inputs(), **({"task_ids": torch.tensor([1, 0, 1])} if needs_tasks else {})}

    def run(self, model: Any, **inputs: Any) -> Tensor:
        """The logits, with their graph."""
        return logits_of(model(**{**self.inputs(with_tasks=_is_adapting(model)), **inputs}))

    @torch.no_grad()
    def output(self, model: Any, **inputs: Any) -> Tensor:
        return self.run(model, **inputs)

    def loss(self, model: Any, **inputs: Any) -> Tensor:
        return score_of(self.run(model, **inputs))

    def sibling(self) -> Adapter:
        """The same method with another scale, where it has one."""
        scales = {key: 2 * self.options[key] + 1 for key in ("lora_alpha", "alpha") if self.options.get(key)}
        return replace(self, options={**self.options, **scales})

    @setup
    def save_sibling(self, folder: str) -> Tensor:
        """Save a second trained adapter, and return the output that it gives alone."""
        require(not self.edits_base, "each adapter would change the base weights under the other")
        model = self.sibling().trained(seed=1)
        model.save_pretrained(folder)
        return self.output(model)

    @setup
    def with_sibling(self, name: str) -> Any:
        """The trained model, with a second trained adapter that is not active."""
        require(not self.edits_base, "each adapter would change the base weights under the other")
        second, model = self.sibling().trained(seed=1), self.trained()
        model.add_adapter(name, replace(second.peft_config["default"], inference_mode=True))
        peft.set_peft_model_state_dict(model, peft.get_peft_model_state_dict(second), adapter_name=name)
        return model.eval()

    def left_out(self, model: nn.Module, moved: Sequence[str]) -> list[str]:
        """What should train and has no weight among these. Some methods keep one weight for all their layers."""
        shared = {id(model.get_parameter(name)) for name in moved}
        moved = [name for name, weight in model.named_parameters(remove_duplicate=False) if id(weight) in shared]
        in_layers = [name for name in moved if _is_in(name, self.base.layers)]
        asked = [*(self.base.layers if in_layers else []), *self.also_trains]
        asked += [f"{layer}.base_layer.bias" for layer in self.base.layers if "bias" in self.options]
        return [part for part in asked if not any(_is_in(name, [part]) for name in moved)]

    def not_asked_for(self, moved: Sequence[str]) -> list[str]:
        """Those of these weights that are the base model's own, or belong to another of its layers."""
        plain = self.plain()
        own, layers = dict(plain.named_parameters()), [name for name, _ in plain.named_modules() if name]
        free = [
            *self.also_trains,
            *(f"{layer}.base_layer.bias" for layer in self.base.layers if "bias" in self.options),
        ]
        leaves = [name for name in layers if f"{name}.weight" in own and not _is_in(name, self.base.layers)]
        suspects = [name for name in moved if not _is_in(name, free)]
        return [name for name in suspects if _in_base(name).replace(".base_layer", "") in own or _is_in(name, leaves)]


def trainable(model: nn.Module) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def logits_of(output: Any) -> Tensor:
    if isinstance(output, Tensor):
        return output
    return output.logits if "logits" in output else torch.stack([output.start_logits, output.end_logits], dim=-1)


def score_of(logits: Tensor) -> Tensor:
    """A loss in which each output has a weight of its own."""
    return (logits * noise(*logits.shape, seed=7).to(logits.dtype)).sum()


def _is_adapting(model: Any) -> bool:
    # For a prompt, disable_adapter puts the base model's forward on the instance.
    return isinstance(model, peft.PeftModel) and getattr(model.forward, "__self__", model) is model


def _in_base(name: str) -> str:
    return re.sub(r"^base_model\.(model\.)?", "", name)


def _is_in(name: str, parts: Sequence[str]) -> bool:
    return any(f"{_in_base(name)}.".startswith(f"{part}.") for part in parts)
