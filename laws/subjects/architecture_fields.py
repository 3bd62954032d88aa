"""What an architecture needs beyond the usual shrinking, because its sizes depend on each other or have no default."""

from __future__ import annotations

from typing import Any

_ESM = {"vocab_size": 128, "pad_token_id": 1, "mask_token_id": 4}
_HEADS_BY_STAGE = {"embed_dim": 8, "depths": [2, 1], "num_heads": [2, 4], "window_size": 4}
_EVERY_SECOND_LAYER = {"attn_layer_period": 2, "attn_layer_offset": 1, "expert_layer_period": 2}
_SMALL_BERT = {
    "model_type": "bert",
    "vocab_size": 128,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "hidden_dropout_prob": 0.0,
    "attention_probs_dropout_prob": 0.0,
}
_SMALL_MAMBA = {"mamba_n_heads": 4, "mamba_d_head": 16}

FIELDS: dict[str, dict[str, Any]] = {
    "bamba": {**_SMALL_MAMBA, "attn_layer_indices": [1]},
    "bit": {"num_groups": 2},
    "clip": {"image_size": 32, "patch_size": 8},
    "deepseek_v2": {"num_experts_per_tok": 2},
    "donut-swin": _HEADS_BY_STAGE,
    "dots1": {"n_routed_experts": 4, "n_shared_experts": 1, "num_experts_per_tok": 2},
    "encoder-decoder": {"decoder": {**_SMALL_BERT, "is_decoder": True, "add_cross_attention": True}},
    "esm": _ESM,
    "granitemoehybrid": {**_SMALL_MAMBA, "layer_types": ["mamba", "attention"]},
    "hunyuan_v1_dense": {"head_dim": 8},
    "hunyuan_v1_moe": {"head_dim": 8},
    "jamba": _EVERY_SECOND_LAYER,
    "lfm2_moe": {"layer_types": ["conv", "full_attention"]},
    "mamba2": {"num_heads": 8},
    "masked-perceiver": {"max_position_embeddings": 12},
    "metaclip_2": {"image_size": 32, "patch_size": 8},
    "ministral": {"head_dim": 8},
    "mobilebert": {"intra_bottleneck_size": 16, "true_hidden_size": 16, "embedding_size": 16},
    "mobilenet_v1": {"depth_multiplier": 0.25},
    "mobilevitv2": {"image_size": 64, "width_multiplier": 0.25},
    "nemotron": {"num_key_value_heads": 2, "head_dim": 8},
    "pegasus_x": {"block_size": 4, "num_global_tokens": 4},
    "prophetnet": {"init_std": 0.2},
    "recurrent_gemma": {"num_hidden_layers": 3},
    "siglip": {"image_size": 32, "patch_size": 8},
    "swin": _HEADS_BY_STAGE,
    "swinv2": _HEADS_BY_STAGE,
    "xmod": {"default_language": "en_XX"},
}
"""By the name of the architecture, or by a subject's id."""
