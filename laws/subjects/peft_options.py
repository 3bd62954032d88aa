"""The options with which each peft method is tried. A method that is not named here is tried with its defaults."""

from __future__ import annotations

from typing import Any

# Defaults are sized for large models. Scales differ from ranks, so that a mistake in their ratio shows.
SMALL: dict[str, dict[str, Any]] = {
    "ADALORA": {"init_r": 4, "target_r": 2, "lora_alpha": 6, "total_step": 10, "orth_reg_weight": 0.3},
    "ADAMSS": {"r": 6, "num_subspaces": 2},
    "BOFT": {"boft_block_size": 4},
    "BONE": {"r": 4},
    "C3A": {"block_size": 4, "init_weights": True},
    "DEFT": {"r": 4, "alpha": 6},
    "DELORA": {"r": 4, "delora_lambda": 3},
    "FOURIERFT": {"n_frequency": 20, "scaling": 30.0, "init_weights": True},
    "FROD": {"sparse_rate": 0.2, "progressbar": False},
    "GLORA": {"r": 4},
    "GRALORA": {"r": 4, "alpha": 6},
    "HIRA": {"r": 4},
    "HRA": {"r": 4},
    "IA3": {"feedforward_modules": []},
    "LILY": {"r": 4, "scaling": 1.5},
    "LOHA": {"r": 4, "alpha": 6},
    "LOKR": {"r": 2, "alpha": 3},
    "LORA": {"r": 4, "lora_alpha": 6},
    "MISS": {"r": 4},
    "OFT": {"r": 0, "oft_block_size": 4},
    "PACA": {"r": 4, "paca_alpha": 6},
    "PEANUT": {"r": 4, "scaling": 1.5},
    "POLY": {"r": 4, "n_tasks": 2, "n_skills": 3},
    "PSOFT": {"r": 4, "psoft_alpha": 6},
    "PVERA": {"r": 4},
    "RANDLORA": {"r": 4, "randlora_alpha": 6},
    "ROAD": {"group_size": 4},
    "SHIRA": {"r": 2},
    "SUPERTUNING": {"sparsity": 0.8},
    "TINYLORA": {"u": 6},
    "UNILORA": {"theta_d_length": 20},
    "VBLORA": {"num_vectors": 6, "vector_length": 4, "init_vector_bank_bound": 0.3},
    "VERA": {"r": 4},
    "WAVEFT": {"n_frequency": 20, "scaling": 1.5},
    "ADAPTION_PROMPT": {"adapter_len": 3, "adapter_layers": 1, "target_modules": None},
    "MULTITASK_PROMPT_TUNING": {"num_tasks": 2, "num_ranks": 2},
    "P_TUNING": {"encoder_hidden_size": 12},
}

# Tried on every layer that the method takes.
ON_EVERY_LAYER: dict[str, dict[str, dict[str, Any]]] = {
    "IA3": {"feedforward": {"feedforward_modules": ["first", "second"]}},
    "LOHA": {"tucker": {"use_effective_conv2d": True}},
    "LOKR": {"tucker": {"use_effective_conv2d": True, "r": 1, "decompose_both": True}},
    "LORA": {
        "rslora": {"use_rslora": True},
        "dora": {"use_dora": True},
        "own_bias": {"lora_bias": True},
        "patterns": {"rank_pattern": {"first": 2}, "alpha_pattern": {"second": 10}},
        "gaussian": {"init_lora_weights": "gaussian"},
    },
}

# Tried on Linear layers.
ON_LINEAR: dict[str, dict[str, dict[str, Any]]] = {
    "BOFT": {"butterfly": {"boft_n_butterfly_factor": 2, "boft_block_size": 2}},
    "DEFT": {"qr": {"decomposition_method": "qr"}},
    "FOURIERFT": {"patterns": {"n_frequency_pattern": {"first": 7}}},
    "GLORA": {"vectors": {"config_A_B": "vector", "config_C": "vector", "config_D_E": "vector"}},
    "GRALORA": {"hybrid": {"hybrid_r": 2}},
    "HRA": {"orthogonal": {"apply_GS": True, "r": 3}},
    "LOHA": {"patterns": {"rank_pattern": {"first": 2}, "alpha_pattern": {"second": 10}}},
    "LOKR": {"factor": {"decompose_factor": 2}},
    "LORA": {
        "pissa": {"init_lora_weights": "pissa"},
        "pissa_fast": {"init_lora_weights": "pissa_niter_4"},
        "olora": {"init_lora_weights": "olora"},
        "orthogonal": {"init_lora_weights": "orthogonal"},
        "mica": {"init_lora_weights": "mica"},
        "nora": {"init_lora_weights": "nora"},
        "kasa": {"kasa_config": {"beta": 0.01}},
        "velora": {"velora_config": {"num_groups": 4}},
        "montecarlo": {"monteclora_config": {"num_samples": 2, "buffer_size": 4}},
        "blocks": {"use_bdlora": {"target_modules_bd_a": ["first"], "target_modules_bd_b": ["second"], "nblocks": 2}},
        "regex": {"target_modules": "fir.*|.*ond|hea"},
        "excluded": {"target_modules": ["first", "second", "head"], "exclude_modules": ["head"]},
        "all_biases": {"bias": "all"},
        "adapted_biases": {"bias": "lora_only"},
    },
    "MISS": {"bat": {"init_weights": "bat"}, "mini": {"init_weights": "mini", "mini_r": 2}},
    "OFT": {
        "exact": {"use_cayley_neumann": False},
        "shared": {"block_share": True},
        "constrained": {"coft": True, "eps": 0.5},
    },
    "PEANUT": {"deep": {"depth": 1, "act_fn": "gelu"}},
    "PSOFT": {"neumann": {"use_cayley_neumann": True}},
    "PVERA": {"unsaved": {"save_projection": False}},
    "RANDLORA": {"sparse": {"sparse": True}, "unsaved": {"save_projection": False}},
    "ROAD": {"2": {"variant": "road_2"}, "4": {"variant": "road_4"}},
    "SUPERTUNING": {"low_rank": {"r": 2, "lora_alpha": 3}},
    "TINYLORA": {"tied": {"weight_tying": 1.0}, "unsaved": {"save_projection": False}},
    "VBLORA": {"top_only": {"save_only_topk_weights": True}},
    "VERA": {"unsaved": {"save_projection": False}},
    "WAVEFT": {"db2": {"wavelet_family": "db2"}},
}

PROMPTS: dict[str, dict[str, dict[str, Any]]] = {
    "PREFIX_TUNING": {"projected": {"prefix_projection": True, "encoder_hidden_size": 12}},
    "P_TUNING": {"lstm": {"encoder_reparameterization_type": "LSTM"}},
}
