"""Meet each model once: name its parts, and note how it is wrapped and adapted."""

from __future__ import annotations

import re
import weakref
from typing import Any, Iterator

import torch

from ...compare.recorder.models import Models, all_modules
from ...compare.recorder.summaries import sample
from .facts import Adapters, Facts
from .places import now, users_place
from .tensors import checksum, dense

_WRAPPERS = {"FullyShardedDataParallel": "FSDP", "FSDPModule": "FSDP2", "DeepSpeedEngine": "DeepSpeed"}
_MOST_SEARCHES = 32
"""Each looks through all of Python's objects."""
_REBUILDS = 3


class ModelStructure:
    def __init__(self, facts: Facts, models: Models) -> None:
        self._facts, self._models = facts, models
        self._searches = 0
        self._strangers: dict[str, list[Any]] = {}
        """The unregistered layers that each place has called."""
        self._met: weakref.WeakSet[Any] = weakref.WeakSet()
        self.flagged_frozen: set[str | None] = set()
        """The modules that have the attribute `requires_grad = False`, and those inside them."""

    def name_of(self, module: Any, *, is_inner: bool) -> str | None:
        """Of a module with weights, which may be new to us."""
        if self._models.name_of(module) is None:
            self._models.weights()  # This names what was added to a known model.
            self._name_hidden()
        if (
            self._models.name_of(module) is None
            and not self._is_rebuilt(module, is_inner)
            and self._searches < _MOST_SEARCHES
        ):
            self._searches += 1
            self._search(module)
        return self._models.name_of(module)

    def _search(self, module: Any) -> None:
        """What no module has registered may lie in a plain container of one."""
        modules = all_modules()
        registered = {id(child) for each in modules for child in each._modules.values()}
        unregistered = ((each, held) for each in modules for _, held in _in_containers("", each))
        holders = (
            each
            for each, held in unregistered
            if id(held) not in registered and module in torch.nn.Module.modules(held)
        )
        self._models.find(next(holders, module), modules)
        self._name_hidden()

    def _name_hidden(self) -> None:
        for name, held in [pair for named in self._models.modules() for pair in _in_containers(*named)]:
            if self._models.name_of(held) is None:
                self._models.add_root(held, name)
                self._facts.hidden.append(name)

    def _is_rebuilt(self, module: Any, is_inner: bool) -> bool:
        """A layer that `forward` makes is another object in every pass, and the earlier ones are gone."""
        if module._modules or not any(weight.requires_grad for weight in torch.nn.Module.parameters(module)):
            return False
        earlier, weight = self._strangers.setdefault(users_place(), []), dense(next(torch.nn.Module.parameters(module)))
        gone = {values for reference, values in earlier if reference() is None}
        earlier[:] = [*earlier[-_REBUILDS:], (weakref.ref(module), weight is None or checksum(sample(weight)))]
        # A fixed filter has the same values each time, and a model that is called by itself may be one of many.
        if len(gone) >= _REBUILDS and is_inner and torch.is_grad_enabled():
            self._facts.rebuilt_layer = self._facts.rebuilt_layer or now(self._facts, type(module).__name__)
        return bool(gone)

    def meet(self, model: Any) -> None:
        """At an outermost call."""
        if model in self._met:
            return
        self._met.add(model)
        modules = [module for _, module in self._models.modules()] + [model]
        kinds = {base.__name__ for kind in set(map(type, modules)) for base in kind.__mro__}
        wrappers = {wrapper for kind, wrapper in _WRAPPERS.items() if kind in kinds}
        ddps = [module for module in modules if isinstance(module, torch.nn.parallel.DistributedDataParallel)]
        if any(ddp.process_group.size() == torch.distributed.get_world_size() for ddp in ddps):
            wrappers.add("DDP")
        self._facts.is_compiled |= any(kind in kinds for kind in ("OptimizedModule", "ScriptModule"))
        self._facts.wrappers = sorted({*self._facts.wrappers, *wrappers})
        self._facts.circumstances.update(
            adapters=any(kind.__module__.startswith("peft.") for kind in map(type, modules)),
            quantized=any(kind.__module__.startswith("bitsandbytes.") for kind in map(type, modules)),
            buffers=any(next(module.buffers(recurse=False), None) is not None for module in modules),
            ddp=bool(ddps),
            sharded=bool(wrappers - {"DDP"}),
            find_unused_parameters=any(ddp.find_unused_parameters for ddp in ddps),
        )
        flagged = (module for module in modules if vars(module).get("requires_grad") is False)
        self.flagged_frozen |= {
            self._models.name_of(inner) for module in flagged for inner in torch.nn.Module.modules(module)
        }
        self._facts.adapters = self._facts.adapters or self._adapters()

    def _adapters(self) -> Adapters | None:
        modules = dict(self._models.modules())
        tables = (vars(module).get("peft_config") for module in modules.values())
        configs = [config for table in tables if isinstance(table, dict) for config in table.values()]
        if not configs:
            return None
        lists = (getattr(config, "target_modules", None) for config in configs)
        targets = {target for each in lists if isinstance(each, (list, set, tuple)) for target in each}
        adapted = {name for name, module in modules.items() if type(module).__module__.startswith("peft.tuners")}
        plain = [name for name, module in modules.items() if module._parameters and name not in adapted]
        attentions = (name for name, module in modules.items() if type(module) is torch.nn.MultiheadAttention)
        return Adapters(
            now(self._facts),
            sorted(target for target in targets if not any(name.endswith(target) for name in modules)),
            sorted({name.rpartition(".")[2] for name in plain if not re.search(r"\.(base_layer|lora_\w+\..*)$", name)}),
            [f"{name}.out_proj" for name in attentions if f"{name}.out_proj" in adapted],
        )


def _in_containers(name: str, module: Any) -> Iterator[tuple[str, Any]]:
    for key, value in list(vars(module).items()):
        if type(value) in (list, tuple, dict) and key != "_modules":
            for position, item in value.items() if isinstance(value, dict) else enumerate(value):
                if not isinstance(item, torch.nn.Module):
                    break
                yield f"{name}{'.' * bool(name)}{key}[{position!r}]", item
