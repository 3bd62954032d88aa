"""What each adapter computes, by the formula of its paper: the plain model in float64, with other weights.

Only the adapter's tensors come from peft's model, so a gradient of the result reaches them.
"""

from __future__ import annotations

import re
from typing import Any, Callable, Dict

import torch
from torch import Tensor, nn

from fixtures.evidence import require, setup
from laws.subjects.adapter import Adapter

Tensors = Dict[str, Tensor]

# Options that turn a method into another one, whose formula is not written here.
OTHER_FORMULAS = {"kasa_config", "use_bdlora", "alora_invocation_tokens", "target_parameters", "coft", "mini_r"}


@setup
def by_formula(subject: Adapter, model: nn.Module, **inputs: Tensor) -> Any:
    require(subject.method in FORMULAS and not OTHER_FORMULAS & set(subject.options), "no formula is written for it")
    plain, tensors, config = subject.plain().double(), tensors_of(model), subject.config()
    weights = {name: tensors[name] for name, _ in plain.named_parameters(remove_duplicate=False)}

    for name in subject.base.layers:
        layer = plain.get_submodule(name)
        require(getattr(layer, "groups", 1) == 1, "no formula is published for grouped convolutions")
        settings = _settings(config, name)
        attention = isinstance(layer, nn.MultiheadAttention)
        parts = {name: "in_proj_", f"{name}.out_proj": ""} if attention else {name: ""}
        for part, prefix in parts.items():
            own = {key[len(part) + 1 :]: each for key, each in tensors.items() if key.startswith(f"{part}.")}
            weight, bias = f"{part}.{prefix}weight", f"{part}.{prefix}bias"
            # The formulas take a weight as (outputs, inputs, ...). These two layers store it the other way round.
            turn = torch.t if isinstance(layer, nn.Embedding) or type(layer).__name__ == "Conv1D" else torch.clone
            weights[weight] = turn(FORMULAS[subject.method](turn(weights[weight]), own, settings))
            if "lora_B.bias" in own:
                weights[bias] = weights.get(bias, 0) + _lora_scale(settings) * own["lora_B.bias"]
            if "ia3_l" in own and bias in weights and not settings["feedforward"]:
                weights[bias] = weights[bias] * own["ia3_l"].flatten()

    for key, rows in tensors.items():
        if key.endswith(".trainable_tokens_delta"):
            weight = key.replace("trainable_tokens_delta", "weight")
            tokens = subject.options.get("token_indices") or subject.options["trainable_token_indices"]
            weights[weight] = weights[weight].index_copy(0, torch.tensor(tokens), rows)

    inputs = {name: x.double() if x.is_floating_point() else x for name, x in {**subject.inputs(), **inputs}.items()}
    return torch.func.functional_call(plain, weights, (), inputs, tie_weights=False)


@setup
def penalty_by_formula(subject: Adapter, model: nn.Module) -> Tensor:
    """What the method adds to the loss. AdaLoRA keeps its singular vectors orthonormal."""
    if subject.method != "ADALORA":
        return torch.zeros(())
    tensors = tensors_of(model)
    factors = [each for key, each in tensors.items() if key.endswith("lora_A")]
    factors += [each.T for key, each in tensors.items() if key.endswith("lora_B")]
    distances = [(rows @ rows.T - torch.eye(len(rows))).norm() for rows in factors]
    return subject.config().orth_reg_weight * torch.stack(distances).mean()


def tensors_of(model: nn.Module) -> Tensors:
    """In float64, and named without peft's wrappers: first.lora_A.weight, first.weight."""
    wrappers = r"^base_model\.(model\.)?|\.(default|base_layer|modules_to_save|token_adapter)\b"
    named = [*model.named_buffers(remove_duplicate=False), *model.named_parameters(remove_duplicate=False)]
    return {re.sub(wrappers, "", name): each.double() for name, each in named}


def _settings(config: Any, layer: str) -> dict[str, Any]:
    """The config as it applies to one layer."""
    settings = dict(vars(config))
    alpha = "lora_alpha" if "lora_alpha" in settings else "alpha"
    for key, patterns in {"r": "rank_pattern", alpha: "alpha_pattern"}.items():
        for pattern, value in (settings.get(patterns) or {}).items():
            if re.fullmatch(rf"(.*\.)?({pattern})", layer):
                settings[key] = value
    feedforward = settings.get("feedforward_modules") or []
    return {**settings, "feedforward": any(f".{layer}".endswith(f".{name}") for name in feedforward)}


def _along(vector: Tensor, dimension: int, weight: Tensor) -> Tensor:
    return vector.reshape([-1 if each == dimension else 1 for each in range(weight.dim())])


def _low_rank(up: Tensor, down: Tensor, weight: Tensor) -> Tensor:
    return (up.flatten(1) @ down.flatten(1)).reshape(weight.shape)


def _tucker(core: Tensor, up: Tensor, down: Tensor) -> Tensor:
    return torch.einsum("ab...,ao,bi->oi...", core, up, down)


def _lora_scale(settings: dict[str, Any]) -> float:
    return settings["lora_alpha"] / settings["r"] ** (0.5 if settings["use_rslora"] else 1)


def _lora(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + alpha / r * B A. DoRA gives each output a length of its own, and takes no gradient through the norm."""
    up, down = (own.get(f"lora_{half}.weight", own.get(f"lora_embedding_{half}")) for half in "BA")
    weight = weight + _lora_scale(settings) * _low_rank(up, down, weight)
    if not settings["use_dora"]:
        return weight
    lengths = own["lora_magnitude_vector.weight"].flatten()
    return weight * _along(lengths / weight.detach().flatten(1).norm(dim=1), 0, weight)


def _adalora(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + alpha / r * P diag(E) Q."""
    update = _low_rank(own["lora_B"].flatten(1) * own["lora_E"].flatten(), own["lora_A"], weight)
    return weight + settings["lora_alpha"] / settings["init_r"] * update


def _ia3(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """A factor for each output, or for each input of a feed-forward layer."""
    return weight * _along(own["ia3_l"], int(settings["feedforward"]), weight)


def _loha(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + alpha / r * (B1 A1) * (B2 A2), element by element."""
    halves = []
    for half in "12":
        up, down, core = own[f"hada_w{half}_a"], own[f"hada_w{half}_b"], own.get(f"hada_t{half}")
        halves.append((up @ down if core is None else _tucker(core, up, down)).reshape(weight.shape))
    return weight + settings["alpha"] / settings["r"] * halves[0] * halves[1]


def _lokr(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + alpha / r * kron(W1, W2), where either factor may itself be of low rank."""
    first = own["lokr_w1"] if "lokr_w1" in own else own["lokr_w1_a"] @ own["lokr_w1_b"]
    if "lokr_t2" in own:
        second = _tucker(own["lokr_t2"], own["lokr_w2_a"], own["lokr_w2_b"])
    else:
        second = own["lokr_w2"] if "lokr_w2" in own else own["lokr_w2_a"] @ own["lokr_w2_b"]
    product = torch.einsum("ab,cd->acbd", first, second.flatten(1))
    return weight + settings["alpha"] / settings["r"] * product.reshape(weight.shape)


def _vera(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + diag(b) B diag(d) A, with corners of two random matrices that all layers share."""
    up, down = own["vera_B"][: len(weight)], own["vera_A"][:, : weight.shape[1]]
    return weight + own["vera_lambda_b"].diag() @ up @ own["vera_lambda_d"].diag() @ down


def _hira(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + W * (B A), element by element."""
    keys = [[f"hira_{half}", f"hira_{half}.weight", f"hira_embedding_{half}"] for half in "BA"]
    up, down = (next(own[key] for key in names if key in own) for names in keys)
    return weight + weight * _low_rank(up, down, weight)


def _delora(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + lambda / r * B A with factors of unit length, each column scaled by the length of W's."""
    up, down = own["delora_B"], own["delora_A"]
    update = (up / up.norm(dim=0)) @ (down / down.norm(dim=1, keepdim=True))
    return weight + own["delora_lambda"] / settings["r"] * update * weight.norm(dim=0)


def _vblora(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + B A, where each piece of a factor is a softmax mixture of the k likeliest vectors of a bank."""
    factors = []
    for logits in (own["vblora_logits_B"].transpose(0, 1), own["vblora_logits_A"]):
        unlikely = logits < logits.topk(settings["topk"]).values[..., -1:]
        mixture = logits.masked_fill(unlikely, -float("inf")).softmax(-1)
        factors.append((mixture @ own["vblora_vector_bank"]).flatten(1))
    return weight + factors[0].T @ factors[1]


def _fourierft(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + scaling * the inverse Fourier transform of a spectrum with a few entries, at places that a seed picks."""
    entries = own["fourierft_spectrum"]
    places = torch.randperm(weight.numel(), generator=torch.Generator().manual_seed(settings["random_loc_seed"]))
    spectrum = weight.new_zeros(weight.numel()).index_copy(0, places[: len(entries)], entries)
    return weight + settings["scaling"] * torch.fft.ifft2(spectrum.reshape(weight.shape)).real


def _c3a(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + a matrix of circulant blocks, over the number of inputs."""
    steps = torch.arange(settings["block_size"])
    blocks = own["c3a_kernel"][..., (steps - steps[:, None]) % len(steps)]
    return weight + blocks.transpose(1, 2).reshape(weight.shape) / weight.shape[1]


def _miss(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W + one small matrix, repeated along the inputs."""
    require(settings["init_weights"] is True, "no formula is written for it")
    return weight + own["miss_block"].T.repeat(1, weight.shape[1])[:, : weight.shape[1]]


def _hra(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W H1 ... Hr, each H a Householder reflection."""
    vectors = torch.linalg.qr(own["hra_u"])[0] if settings["apply_GS"] else own["hra_u"]
    rows = weight.flatten(1)
    for vector in vectors.T:
        rows = rows - 2 * torch.outer(rows @ vector, vector) / vector.dot(vector)
    return rows.reshape(weight.shape)


def _oft(weight: Tensor, own: Tensors, settings: dict[str, Any]) -> Tensor:
    """W R', with R of rotation blocks: the Cayley transform of a skew matrix Q, or four terms of its Neumann series."""
    require("oft_R.weight" in own, "no formula is written for it")
    size, rows = settings["oft_block_size"], weight.flatten(1)
    one, blocks = torch.eye(size).double(), []
    for entries in own["oft_R.weight"].expand(rows.shape[1] // size, -1):
        upper = torch.zeros_like(one).index_put(tuple(torch.triu_indices(size, size, 1)), entries)
        skew = upper - upper.T
        series = sum(skew.matrix_power(power) for power in range(settings["num_cayley_neumann_terms"] - 1))
        blocks.append(
            (one + skew) @ series if settings["use_cayley_neumann"] else (one - skew) @ (one + skew).inverse()
        )
    return (rows @ torch.block_diag(*blocks).T).reshape(weight.shape)


FORMULAS: dict[str, Callable[[Tensor, Tensors, dict[str, Any]], Tensor]] = {
    "ADALORA": _adalora,
    "C3A": _c3a,
    "DELORA": _delora,
    "FOURIERFT": _fourierft,
    "HIRA": _hira,
    "HRA": _hra,
    "IA3": _ia3,
    "LOHA": _loha,
    "LOKR": _lokr,
    "LORA": _lora,
    "MISS": _miss,
    "OFT": _oft,
    "TRAINABLE_TOKENS": lambda weight, own, settings: weight,  # by_formula replaces the rows, for LoRA too.
    "VBLORA": _vblora,
    "VERA": _vera,
}
