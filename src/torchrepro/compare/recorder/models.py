"""Find the user's models, and give their modules and weights names that no wrapper changes."""

from __future__ import annotations

import gc
import weakref
from typing import Any, Iterator

import torch
import torch.fx

_WRAPPED = ("_orig_mod", "_forward_module", "_original_module", "_fsdp_wrapped_module", "_checkpoint_wrapped_module")


class Models:
    """It keeps none of them alive."""

    def __init__(self) -> None:
        self._roots: dict[str, Any] = {}
        """By the prefix of their names. The first model that is trained has none."""
        self._names: dict[int, tuple[Any, str]] = {}
        self._optimizers: list[Any] = []

    def add_optimizer(self, optimizer: Any) -> None:
        if not any(known is optimizer for known in self.optimizers):
            self._optimizers.append(weakref.ref(optimizer))

    @property
    def optimizers(self) -> list[Any]:
        return [optimizer for optimizer in (reference() for reference in self._optimizers) if optimizer is not None]

    def name_of(self, module: Any) -> str | None:
        reference, name = self._names.get(id(module), (None, None))
        return name if reference is not None and reference() is module else None

    def root_of(self, module: Any) -> Any:
        """The model that it is a part of, or else itself."""
        roots = (root for root in (reference() for reference in self._roots.values()) if root is not None)
        return next((root for root in roots if any(each is module for each in torch.nn.Module.modules(root))), module)

    def modules(self) -> Iterator[tuple[str, Any]]:
        return ((name, reference()) for reference, name in list(self._names.values()) if reference() is not None)

    def holds(self, weights: list[Any]) -> bool:
        known = {id(weight) for model, weight in self.weights().values() if model is not None}
        return all(id(weight) in known for weight in weights)

    def find(self, called: Any = None, modules: list[Any] | None = None) -> None:
        """Lightning calls only the parts of a model, and an optimizer knows no names, so look through all modules."""
        modules = modules or all_modules()
        parents: dict[int, list[Any]] = {}
        for module in modules:
            for child in module._modules.values():
                parents.setdefault(id(child), []).append(module)
        owners = {id(weight): module for module in modules for weight in module._parameters.values()}
        trained = [owners.get(id(weight)) for optimizer in self.optimizers for weight in weights_of(optimizer)]
        for module in (each for each in (*trained, called) if each is not None):
            if self.name_of(module) is None:
                self.add_root(_top(module, parents))
        if called is not None and self.name_of(called) is None:
            self.add_root(called)

    def weights(self) -> dict[str, tuple[str | None, Any]]:
        """Each with its model's prefix: the parameters, and the buffers that a checkpoint would hold."""
        found: dict[int, tuple[str, str | None, Any]] = {}
        for prefix, root in ((prefix, reference()) for prefix, reference in self._roots.items()):
            for name, module in _walk(root, prefix, set()) if root is not None else ():
                self._names[id(module)] = (weakref.ref(module), name)
                buffers = {key: value for key, value in module._buffers.items() if _is_state(module, key, value)}
                for key, weight in {**module._parameters, **buffers}.items():
                    if weight is not None:
                        found.setdefault(id(weight), (_joined(name, key), prefix, weight))
        for number, optimizer in enumerate(self.optimizers):
            for position, weight in enumerate(weights_of(optimizer)):
                found.setdefault(id(weight), (f"optimizer{number or ''}[{position}]", None, weight))
        return {name: (prefix, weight) for name, prefix, weight in found.values()}

    def add_root(self, root: Any, prefix: str | None = None) -> None:
        """One that wraps a known model takes its place."""
        inside = {id(module) for module in torch.nn.Module.modules(root)}
        prefix = next((prefix for prefix, known in self._roots.items() if id(known()) in inside), prefix)
        if prefix is None:
            kind = type(unwrapped(root)).__name__
            choices = ("", kind, *(f"{kind}{number}" for number in range(2, len(self._roots) + 2)))
            prefix = next(choice for choice in choices if choice not in self._roots)
        self._roots[prefix] = weakref.ref(root)
        self._names.update({id(module): (weakref.ref(module), name) for name, module in _walk(root, prefix, set())})


def all_modules() -> list[Any]:
    modules = (each for each in gc.get_objects() if issubclass(type(each), torch.nn.Module))
    return [each for each in modules if "_modules" in vars(each) and "_parameters" in vars(each)]


def weights_of(optimizer: Any) -> list[Any]:
    return [weight for group in getattr(optimizer, "param_groups", ()) for weight in group["params"]]


def unwrapped(module: Any) -> Any:
    inner = next((child for key, child in module._modules.items() if _only_wraps(module, key)), None)
    return module if inner is None else unwrapped(inner)


def depends_on_mode(module: Any) -> bool:
    """Any class but torch's own may read `self.training`."""
    facts = vars(module)
    rate = facts.get("p") if "Dropout" in type(module).__name__ else facts.get("dropout")
    is_torchs = type(module).__module__.startswith("torch.nn.")
    return bool(not is_torchs or rate or facts.get("track_running_stats") or isinstance(module, torch.nn.RReLU))


def _top(module: Any, parents: dict[int, list[Any]]) -> Any:
    """Of several that hold it, the one with the most modules. A traced graph holds a model's parts too."""
    seen, queue = {id(module)}, [module]
    for each in queue:
        for parent in parents.get(id(each), ()):
            if id(parent) not in seen and not isinstance(parent, torch.fx.GraphModule):
                seen.add(id(parent))
                queue.append(parent)
    return max(queue, key=lambda each: sum(1 for _ in torch.nn.Module.modules(each)))


def _walk(module: Any, name: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    seen.add(id(module))
    yield name, module
    for key, child in module._modules.items():
        if child is not None and id(child) not in seen:
            yield from _walk(child, name if _only_wraps(module, key) else _joined(name, key), seen)


def _only_wraps(module: Any, key: str) -> bool:
    return key in _WRAPPED or (key == "module" and len(module._modules) == 1 and not module._parameters)


def _is_state(module: Any, key: str, buffer: Any) -> bool:
    return buffer is not None and buffer.is_floating_point() and key not in module._non_persistent_buffers_set


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name
