"""Every optimizer in torch.optim, with its defaults and with its main options, on a small noisy problem."""

from __future__ import annotations

import inspect
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Sequence

import torch
from torch import Tensor, nn

from fixtures.evidence import require, setup
from fixtures.subjects import subjects
from laws.references.optimizer_steps import (
    adadelta_step,
    adafactor_step,
    adagrad_step,
    adam_step,
    adamax_step,
    adamw_step,
    asgd_step,
    muon_step,
    nadam_step,
    radam_step,
    rmsprop_step,
    rprop_step,
    sgd_step,
    sparse_adam_step,
)

OPTIMIZER_STEPS = range(8)
CURVATURE = 0.3


@dataclass
class Optimizer:
    """For your own: `Optimizer(Lion, {"lr": 0.03}, formula=lion_step)`. Without a formula, that one law skips."""

    create: Callable[..., Any]
    options: dict[str, Any] = field(default_factory=dict)
    formula: Callable[..., Tensor] | None = None
    """As in laws/references/optimizer_steps.py."""
    tolerance: float = 1e-5
    """Of how far the weights have moved."""
    dtype: torch.dtype = torch.float64
    shapes: Sequence[tuple[int, ...]] = ((5, 9), (37,), (2, 7, 3), (11, 4))
    """Some are longer than a vector register, and no multiple of one, so that kernels use both of their loops."""
    transposed: bool = False
    sparse: bool = False
    closure: bool = False
    groups: int = 2

    @setup
    def weights(self) -> list[nn.Parameter]:
        require(self.shapes, "there is no weight to train")
        generator = torch.Generator().manual_seed(0)
        # The last is so small that optimizers which scale by a weight's size reach their floor.
        scales = [0.7] * (len(self.shapes) - 1) + [1e-4]
        values = [scale * torch.randn(shape, generator=generator) for scale, shape in zip(scales, self.shapes)]
        if self.transposed:
            values = [value.transpose(0, -1).contiguous().transpose(0, -1) for value in values]
        return [nn.Parameter(value.to(self.dtype)) for value in values]

    def build(self, weights: list[nn.Parameter], **more: Any) -> Any:
        groups = [{"params": weights[group :: self.groups], **self._own(group)} for group in range(self.groups)]
        return self.create(groups, **{**self.options, **more})

    def accepts(self, option: str) -> bool:
        return option in inspect.signature(self.create).parameters

    def train(self, weights: list[nn.Parameter], optimizer: Any, steps: Sequence[int] = OPTIMIZER_STEPS) -> None:
        for step in steps:

            def closure(step: int = step) -> Tensor:
                optimizer.zero_grad(set_to_none=True)
                terms = [(weights[index], noise) for index, noise in self._noise(step).items()]
                loss = sum((noise * weight + CURVATURE / 2 * weight.double() ** 2).sum() for weight, noise in terms)
                loss.backward()
                for weight, _ in terms if self.sparse else ():
                    weight.grad = weight.grad.to_sparse()
                return loss

            if self.closure:
                optimizer.step(closure)
            else:
                closure()
                optimizer.step()

    def trained(self, **more: Any) -> list[nn.Parameter]:
        weights = self.weights()
        self.train(weights, self.build(weights, **more))
        return weights

    def trained_by_formula(self) -> list[Tensor]:
        weights = [weight.detach().double() for weight in self.weights()]
        memories = [defaultdict(lambda: torch.zeros((), dtype=torch.float64)) for _ in weights]
        counts = [0] * len(weights)
        for step in OPTIMIZER_STEPS:
            for index, noise in self._noise(step).items():
                options = {**self.options, **self._own(index % self.groups)}
                gradient = (noise + CURVATURE * weights[index]) * (-1 if options.pop("maximize", False) else 1)
                counts[index] += 1
                stepped = self.formula(weights[index], gradient, memories[index], counts[index], **options)
                weights[index] = stepped.to(self.dtype).double()
        return weights

    def moves(self, weights: Sequence[Tensor]) -> list[Tensor]:
        return [weight.detach().double() - start.detach().double() for weight, start in zip(weights, self.weights())]

    def _own(self, group: int) -> dict[str, float]:
        """The second group has a rate of its own."""
        return {"lr": 0.6 * self.options["lr"]} if group and "lr" in self.options else {}

    def _noise(self, step: int) -> dict[int, Tensor]:
        """What each weight's gradient has besides its curvature. The second weight has no gradient in one step."""
        generator = torch.Generator().manual_seed(step + 1)
        scale = (1.0, 0.2, 1.7)[step % 3]
        noise = [scale * torch.randn(shape, generator=generator).double() for shape in self.shapes]
        return {index: value for index, value in enumerate(noise) if (index, step) != (1, 2)}


_ADAM = {"lr": 0.07, "betas": (0.6, 0.85), "eps": 0.03}
_DECAY = {"weight_decay": 0.23}
_SWITCHES = ("maximize", "amsgrad", "decoupled_weight_decay", "centered")
_OPTIMIZERS = {
    "SGD": (sgd_step, {"lr": 0.07, "momentum": 0.6, "dampening": 0.15, **_DECAY}),
    "Adam": (adam_step, {**_ADAM, **_DECAY}),
    "AdamW": (adamw_step, {**_ADAM, **_DECAY}),
    "SparseAdam": (sparse_adam_step, _ADAM),
    "Adamax": (adamax_step, {**_ADAM, **_DECAY}),
    "NAdam": (nadam_step, {**_ADAM, "momentum_decay": 0.7, **_DECAY}),
    "RAdam": (radam_step, {**_ADAM, **_DECAY}),
    "Adadelta": (adadelta_step, {"lr": 0.7, "rho": 0.6, "eps": 0.03, **_DECAY}),
    "Adagrad": (adagrad_step, {"lr": 0.2, "lr_decay": 0.15, "initial_accumulator_value": 0.4, "eps": 0.03, **_DECAY}),
    "RMSprop": (rmsprop_step, {"lr": 0.07, "alpha": 0.8, "eps": 0.03, "momentum": 0.6, **_DECAY}),
    "Rprop": (rprop_step, {"lr": 0.07, "etas": (0.4, 1.3), "step_sizes": (0.02, 0.1)}),
    "ASGD": (asgd_step, {"lr": 0.07, "lambd": 0.4, "alpha": 0.6, "t0": 2, **_DECAY}),
    "Adafactor": (adafactor_step, {"lr": 0.4, "beta2_decay": -0.6, "eps": (1e-9, 0.05), "d": 1.1, **_DECAY}),
    "Muon": (muon_step, {"lr": 0.07, "momentum": 0.6, "ns_steps": 3, **_DECAY}),
    "LBFGS": (None, {"lr": 0.3, "max_iter": 2, "history_size": 3}),
}
_NEEDS = {
    "SparseAdam": {"sparse": True},
    "LBFGS": {"closure": True, "groups": 1},
    # Muon takes only matrices, and makes its update orthogonal in bfloat16.
    "Muon": {"shapes": ((5, 9), (12, 3), (11, 4)), "tolerance": 0.06},
}


def variations_of(name: str, plain: Optimizer) -> dict[str, Optimizer]:
    """One setting of an optimizer, on weights of other types and layouts."""
    return {
        name: plain,
        f"{name}_bfloat16": replace(plain, dtype=torch.bfloat16, tolerance=0.15),
        f"{name}_transposed": replace(
            plain, transposed=True, dtype=torch.float32, tolerance=max(plain.tolerance, 1e-4)
        ),
    }


@subjects(requires=["torch>=2.0"])
def optimizer() -> dict[str, Optimizer]:
    found = {"vacuous_no_weights": Optimizer(torch.optim.Adam, formula=adam_step, shapes=())}
    for name, create in sorted(vars(torch.optim).items()):
        if not inspect.isclass(create) or torch.optim.Optimizer not in create.__mro__[1:]:
            continue
        formula, options = _OPTIMIZERS.get(name, (None, {}))
        plain = Optimizer(create, options, formula, **_NEEDS.get(name, {}))
        found[f"{name}_defaults"] = replace(plain, options={}, closure=True)
        found.update(variations_of(name, plain))
        for switch in filter(plain.accepts, _SWITCHES):
            found[f"{name}_{switch}"] = _with_options(plain, **{switch: True})
    found["SGD_nesterov"] = _with_options(found["SGD"], nesterov=True, dampening=0)
    found["LBFGS_line_search"] = _with_options(found["LBFGS"], line_search_fn="strong_wolfe")
    for name in ("SGD", "Adagrad"):
        found[f"{name}_sparse"] = replace(_with_options(found[name], weight_decay=0), sparse=True)
    if "Muon" in found:
        found["Muon_like_adamw"] = _with_options(found["Muon"], nesterov=False, adjust_lr_fn="match_rms_adamw")
    # Neither a line's curvature nor the sign of a gradient near zero survives eight bits.
    del found["LBFGS_bfloat16"], found["Rprop_bfloat16"]
    return found


def _with_options(subject: Optimizer, **options: Any) -> Optimizer:
    return replace(subject, options={**subject.options, **options})
