"""Shrinks a config of transformers to a few thousand weights, by the names of its fields."""

from __future__ import annotations

import re
from typing import Any

VOCABULARY = 128
ORDINARY_TOKENS = range(10, 100)
"""No special token has one of these ids."""

LIMITS = {
    r"(.*_)?vocab_size(_per_layer_input|_base)?|.*_group_vocab|num_hash_buckets|codebook_size": VOCABULARY,
    r"max_(\w+_)?position(s|_embeddings)|original_max_position_embeddings|n_positions|n_ctx|max_seq_len": 64,
    r"(.*_)?(intermediate_size(_mlp)?|ffn_dim|ffn_hidden_size)|d_ff|dff|dim_ff|d_inner|feed_forward_size|mlp_dim": 48,
    r"(.*_)?(hidden_size|hidden_dim|embed_dim|embedding_size|embedding_dim|emb_size)|d_model|n_embd|emb_dim|dim": 32,
    r"word_embed_proj_dim|lru_width|d_latents|projection_(dim|size)|pooler_output_size|prediction_head_size": 32,
    r"hidden_size_global|(vision_output|projector_input|projector_output|adapter_in|adapter_out)_dim": 32,
    r"qk_head_dim|(\w*index\w*)_head_dim|(kv|q|o)_lora_rank|.*_rank|hc_lowrank|hidden_size_per_layer_input": 16,
    r"(.*_)?head_dim|d_kv|d_head|dim_head|kv_channels|attention_head_size|query_pre_attn_scalar": 8,
    r"(.*_)?(state_size|d_state)|num_latents": 8,
    r"rotary_dim": 4,
    r"(.*_)?(key_value_heads|kv_heads|kv_n_heads|num_key_heads)": 2,
    r"(.*_)?(attention_heads|n_heads?|num_heads|num_value_heads)": 4,
    r"(.*_)?num_(local_)?experts|n_routed_experts|zero_expert_num": 4,
    r"num_experts_per_tok(en)?|moe_topk|moe_k|moe_top_k": 2,
    r"n_groups?|topk_group|num_expert_group|first_k_dense_replace|num_dense_layers": 1,
    r"num_kv_shared_layers": 0,
    # Shorter than a row, so that the edge of a window or a chunk is crossed.
    r"sliding_window(_size)?|attention_window(_size)?|attention_chunk_size|local_attention": 6,
    r"(mamba_)?chunk_size": 8,
}
"""The first pattern that fits a field's name gives its largest value."""

DEPTH = r"(num|n)_(hidden_|encoder_|decoder_)?layers?|(.*_)?(en|de)coder_layers|depth|num_blocks|num_layers_per_stack"
STAGE_DEPTHS = r"depths?|num_block_repeats|n_attn_blocks|stage_num_blocks|stage_numb_of_layers"
STAGE_WIDTHS = r"hidden_sizes|embed_dims?|(stage_|stem_)?(in_|mid_|out_)?channels"
DROPOUT = r".*(dropout|pdrop|drop_rate|drop_path).*"
OTHER_NOISE = r".*(layerdrop|jitter).*"


def shrunk(default: Any, dropout: float, **fields: Any) -> Any:
    """A small config of the same class. `fields` have the last word, also in the configs inside it."""
    return type(default)(**{**_changes(default, dropout, fields), **fields})


def _changes(config: Any, dropout: float, fields: dict[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in vars(config).items() if not name.startswith("_")}
    changes = _fewer_layers(values)
    spare_ids = iter(range(VOCABULARY - 1, ORDINARY_TOKENS.stop, -1))
    new_ids: dict[int, int] = {}
    for name, value in values.items():
        if hasattr(value, "to_dict") and hasattr(value, "model_type"):
            inner = {key: given for key, given in fields.items() if hasattr(value, key)}
            changes[name] = {**_changes(value, dropout, inner), **inner}
            if value.model_type:
                changes[name]["model_type"] = value.model_type
        elif name == "pad_token_id" and value is None:
            changes[name] = 0
        elif re.fullmatch(r".*_token_(id|index)", name) and value is not None:
            first = value[0] if isinstance(value, (list, tuple)) else value
            if first >= ORDINARY_TOKENS.start:
                changes[name] = new_ids[first] = new_ids.get(first) or next(spare_ids)
        elif type(value) in (int, float) and re.fullmatch(OTHER_NOISE, name):
            changes[name] = type(value)(0)
        elif type(value) in (int, float) and re.fullmatch(DROPOUT, name):
            # Some configs declare a rate as an integer, and refuse any other number.
            declared = getattr(config, "__dataclass_fields__", {}).get(name)
            changes[name] = 0 if declared and declared.type is int else dropout
        elif name not in changes and _smaller(name, value) != value:
            changes[name] = _smaller(name, value)
    if values.get("num_key_value_heads") and values["num_key_value_heads"] == values.get("num_attention_heads"):
        # Not every architecture can share keys between heads.
        changes["num_key_value_heads"] = changes.get("num_attention_heads", values["num_attention_heads"])
    if "qk_rope_head_dim" in values:
        changes.pop("head_dim", None)  # Such a config derives it.
    return changes


def _smaller(name: str, value: Any) -> Any:
    if type(value) is int:
        return min(value, next((limit for names, limit in LIMITS.items() if re.fullmatch(names, name)), value))
    if not isinstance(value, (list, tuple)) or not all(type(each) is int for each in value):
        return value
    if re.fullmatch(STAGE_DEPTHS, name):
        return type(value)(min(each, 2 if stage == 0 else 1) for stage, each in enumerate(value))
    if re.fullmatch(STAGE_WIDTHS, name):
        return type(value)(min(each, 16) for each in value)
    if name in ("num_heads", "num_attention_heads", "num_attention_heads_per_layer"):
        return type(value)(min(each, 4) if each > 2 else each for each in value)
    return value


def _fewer_layers(values: dict[str, Any]) -> dict[str, Any]:
    """Keep two layers, or three if it takes that many to keep one of each type."""
    changes: dict[str, Any] = {}
    for name, depth in values.items():
        if type(depth) is not int or depth <= 2 or not re.fullmatch(DEPTH, name):
            continue
        lists = {key: each for key, each in values.items() if isinstance(each, (list, tuple)) and len(each) == depth}
        lists = {key: each for key, each in lists.items() if not re.fullmatch(STAGE_DEPTHS + "|" + STAGE_WIDTHS, key)}
        types = [
            [each[layer] for key, each in lists.items() if "type" in key or "rope" in key] for layer in range(depth)
        ]
        kept = sorted({types.index(each) for each in types})[:3]
        kept = kept if len(kept) > 1 else [0, 1]
        changes[name] = len(kept)
        changes.update({key: _smaller(key, [each[layer] for layer in kept]) for key, each in lists.items()})
    return changes
