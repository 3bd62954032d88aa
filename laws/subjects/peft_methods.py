"""Every method in peft's registry, on each kind of layer and on tiny transformers."""

from __future__ import annotations

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any, Mapping

import peft

from fixtures.subjects import subjects
from laws.subjects.adapter import Adapter
from laws.subjects.adapter_bases import TOYS, TRANSFORMERS, Base
from laws.subjects.models import emptied
from laws.subjects.peft_options import ON_EVERY_LAYER, ON_LINEAR, PROMPTS, SMALL

# A method is tried on a toy if its source names the toy's layer. Otherwise most cells would only be refusals.
LAYER_CLASSES = {
    "linear": "",
    "transposed": "Conv1D",
    "conv1d": "nn.Conv1d",
    "conv2d": "nn.Conv2d",
    "conv3d": "nn.Conv3d",
    "dilated": "nn.Conv2d",
    "grouped": "nn.Conv2d",
    "embedding": "nn.Embedding",
    "attention": "nn.MultiheadAttention",
}
# X-LoRA mixes adapters that were saved before. The others need a transformer, or get a subject of their own.
NOT_ON_LAYERS = ("XLORA", "POLY", "ADAPTION_PROMPT", "SHADOW", "TRAINABLE_TOKENS")


@subjects(requires=["torch>=2.0", "peft>=0.14", "transformers>=4.40"])
def adapter() -> dict[str, Adapter]:
    """Named method[_option]-layer."""
    found: dict[str, Adapter | None] = {}
    for method, config_class in _methods(prompts=False).items():
        if method in NOT_ON_LAYERS:
            continue
        folder = Path(inspect.getfile(config_class)).parent
        source = "".join(path.read_text("utf-8") for path in folder.glob("*.py") if path.stem in ("layer", "model"))
        rates = [key for key in config_class.__dataclass_fields__ if key.endswith("dropout")]
        # Super-Tuning has dropout only in its optional low-rank part.
        dropouts = {key: {key: 0.3, **({"r": 2} if method == "SUPERTUNING" else {})} for key in rates}
        for toy, layer_class in LAYER_CLASSES.items():
            if layer_class not in source:
                continue
            variants = {"": {}, **ON_EVERY_LAYER.get(method, {})}
            if toy in ("linear", "conv2d", "attention"):
                variants.update({key.replace(f"{method.lower()}_", ""): each for key, each in dropouts.items()})
                if method == "LORA" and toy != "attention":
                    variants["dora_dropout"] = {"use_dora": True, "lora_dropout": 0.3}
            if toy == "linear" or (toy, method) == ("transposed", "LORA"):
                variants.update(ON_LINEAR.get(method, {}))
            for variant, options in variants.items():
                found[_name(method, variant, toy)] = _adapter(method, TOYS[toy], options)
        found[_name(method, "head", "linear")] = _adapter(method, TOYS["linear"], {"modules_to_save": ["head"]})
    parameters = {"target_modules": [], "target_parameters": ["first.weight", "second.weight"]}
    for toy in ("linear", "experts"):
        found[f"lora_parameters-{toy}"] = _adapter("LORA", TOYS[toy], parameters)
    found["trainable_tokens-embedding"] = _adapter("TRAINABLE_TOKENS", TOYS["embedding"], {"token_indices": [3, 17, 9]})
    found["vacuous_untrained"] = Adapter("LORA", TOYS["linear"], {"lora_dropout": 0.3}, spread=0.0)
    found["vacuous_frozen"] = Adapter("LORA", TOYS["linear"], {"inference_mode": True})
    found["vacuous_zero"] = Adapter("LORA", replace(TOYS["linear"], build=lambda: emptied(TOYS["linear"].build())))
    return {name: each for name, each in found.items() if each}


@subjects(requires=["torch>=2.0", "peft>=0.14", "transformers>=4.40"])
def tuned() -> dict[str, Adapter]:
    """Named method[_option]-model."""
    llama, tied = TRANSFORMERS["llama"], TRANSFORMERS["tied"]
    found = {f"lora-{name}": _adapter("LORA", base, {}) for name, base in TRANSFORMERS.items()}
    for method in _methods(prompts=False):
        if method not in ("XLORA", "TRAINABLE_TOKENS"):
            found[_name(method, "", "llama")] = _adapter(method, llama, {})
    found["shadow-llama"] = _adapter("SHADOW", replace(llama, layers=["model.layers.0", "model.layers.1"]), {})
    found["ln_tuning-llama"] = _adapter("LN_TUNING", replace(llama, layers=["model.layers.0.input_layernorm"]), {})
    found["ia3-classifier"] = _adapter("IA3", TRANSFORMERS["classifier"], {})
    found["lora_no_task-llama"] = _adapter("LORA", replace(llama, task=None), {})
    found["lora_dora-gpt2"] = _adapter("LORA", TRANSFORMERS["gpt2"], {"use_dora": True})
    found["lora_dropout-llama"] = _adapter("LORA", llama, {"lora_dropout": 0.3})
    found["lora_activated-llama"] = _adapter("LORA", llama, {"alora_invocation_tokens": [3, 22]})
    found["lora_head-llama"] = _adapter("LORA", llama, {"modules_to_save": ["lm_head"]})
    by_default = [f"model.layers.{index}.self_attn.{name}" for index in (0, 1) for name in ("q_proj", "v_proj")]
    found["lora_default_targets-llama"] = _adapter("LORA", replace(llama, layers=by_default), {"target_modules": None})
    one_block = {"target_modules": ["q_proj", "v_proj"], "layers_to_transform": [1]}
    found["lora_one_block-llama"] = _adapter("LORA", replace(llama, layers=by_default[2:]), one_block)
    linears = ["attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj"]
    everywhere = replace(TRANSFORMERS["gpt2"], layers=[f"transformer.h.{i}.{n}" for i in (0, 1) for n in linears])
    found["lora_all_linear-gpt2"] = _adapter("LORA", everywhere, {"target_modules": "all-linear"})
    ends = ["model.embed_tokens", "lm_head"]
    for name, base in {"llama": llama, "tied": tied}.items():
        found[f"lora_embedding-{name}"] = _adapter("LORA", replace(base, layers=ends[:1]), {})
        found[f"lora_saved_ends-{name}"] = _adapter(
            "LORA", base, {"modules_to_save": ["embed_tokens", "lm_head"]}, ends
        )
        tokens = {"trainable_token_indices": [3, 17, 9]}
        found[f"lora_tokens-{name}"] = _adapter("LORA", base, tokens, ends[:1])
    keep_tied = {"modules_to_save": ["embed_tokens"], "ensure_weight_tying": True}
    found["lora_kept_tied-tied"] = _adapter("LORA", tied, keep_tied, ends[:1])
    found["vacuous_untrained"] = Adapter("LORA", llama, spread=0.0)
    return {name: each for name, each in found.items() if each}


@subjects(requires=["torch>=2.0", "peft>=0.14", "transformers>=4.40"])
def prompt() -> dict[str, Adapter]:
    """Named method[_option]-model."""
    found = {}
    for method in _methods(prompts=True):
        for name, base in TRANSFORMERS.items():
            if name == "tied" or (method in ("CPT", "CARTRIDGE") and base.task != "CAUSAL_LM"):
                continue
            variants = {"": {}, **(PROMPTS.get(method, {}) if name in ("llama", "t5") else {})}
            for variant, options in variants.items():
                if method == "CPT":
                    options = {"cpt_token_ids": [4, 9, 2], "cpt_mask": [1, 1, 1], "cpt_tokens_type_mask": [1, 2, 3]}
                options = {"num_virtual_tokens": 3, **options}
                found[_name(method, variant, name)] = _adapter(method, replace(base, layers=[]), options)
    found["vacuous_untrained"] = Adapter("PROMPT_TUNING", TRANSFORMERS["llama"], {"num_virtual_tokens": 3}, spread=0.0)
    return {name: each for name, each in found.items() if each}


def _methods(prompts: bool) -> dict[str, Any]:
    # LoRA+ is an optimizer, which some releases list with LoRA's config.
    registry = [(key, each) for key, each in peft.PEFT_TYPE_TO_CONFIG_MAPPING.items() if key != "LORAPLUS"]
    return {getattr(key, "value", key): each for key, each in registry if _is_prompt(each) == prompts}


def _is_prompt(config_class: Any) -> bool:
    return issubclass(config_class, peft.PromptLearningConfig)


def _name(method: str, variant: str, base: str) -> str:
    return f"{method.lower()}_{variant}-{base}" if variant else f"{method.lower()}-{base}"


def _adapter(method: str, base: Base, options: Mapping[str, Any], trains: list[str] | None = None) -> Adapter | None:
    """None if this release of peft lacks the method or one of the options."""
    config_class = peft.PEFT_TYPE_TO_CONFIG_MAPPING.get(method)
    if config_class is None or not set(options) <= set(config_class.__dataclass_fields__):
        return None
    also_trains = list(trains or options.get("modules_to_save", [])) + ([base.head] if base.head else [])
    if options.get("bias") == "all":
        also_trains += ["norm.bias", "head.bias"]
    edits_base = str(options.get("init_lora_weights")).startswith(("pissa", "olora"))
    edits_base = edits_base or "bias" in options or "kasa_config" in options
    return Adapter(method, base, {**SMALL.get(method, {}), **options}, also_trains, edits_base)
