"""The words with which a case file says how `diagnose -- COMMAND` sees it. `diagnose/symptoms/` does the seeing."""

from typing import Literal

SymptomName = Literal[
    "nothing_loaded", "state_dict_aliased", "adapter_target_unmatched",
    "sampler_repeats_order", "workers_repeat_random_numbers", "workers_repeat_samples", "end_token_masked",
    "training_in_eval_mode", "evaluation_in_train_mode", "batch_read_as_sequence", "layer_rebuilt", "graphs_kept",
    "frozen_statistics_move", "statistics_counted_twice",
    "loss_broadcasts", "all_labels_ignored", "labels_shifted_twice", "activation_before_loss", "not_finite",
    "no_backward", "no_gradient", "checkpoint_without_gradient", "unfrozen_after_forward", "adapter_bypassed",
    "zero_gradient", "gradients_not_cleared", "gradients_discarded", "clipping_sees_nothing", "clipping_while_scaled",
    "optimizer_has_stale_weights", "hidden_from_optimizer", "not_in_optimizer", "optimizer_not_stepped",
    "optimizer_rebuilt", "module_flag_freezes_nothing", "frozen_weight_moves", "frozen_weight_shares_memory",
    "update_rounded_away",
    "scheduler_not_stepped", "scheduler_on_other_optimizer", "schedule_ends_early", "step_changes_nothing",
    "ranks_part", "ranks_get_same_batch", "no_sync_has_no_effect",
]  # fmt: skip

Circumstance = Literal[
    "adapters", "quantized", "buffers", "find_unused_parameters", "checkpointing", "trainable_weights",
    "float64_input", "inference_mode", "output_has_graph", "loss_has_graph", "autograd_grad", "second_forward",
    "second_backward", "stepped", "ddp", "sharded",
]  # fmt: skip

CIRCUMSTANCES: dict[Circumstance, tuple[str, str]] = {
    "adapters": ("the model has adapters", "the model has no adapters"),
    "quantized": ("the model is quantized", "the model is not quantized"),
    "buffers": ("the model has buffers", "the model has no buffers"),
    "ddp": ("the model is wrapped in DDP", "the model is not wrapped in DDP"),
    "sharded": ("the model is sharded", "the model is not sharded"),
    "find_unused_parameters": ("find_unused_parameters is on", "find_unused_parameters is off"),
    "checkpointing": ("checkpointing is on", "checkpointing is off"),
    "trainable_weights": ("the model has trainable weights", "no weight of the model is trainable"),
    "float64_input": ("an input is float64", "no input is float64"),
    "inference_mode": ("the model ran in inference mode", "the model did not run in inference mode"),
    "output_has_graph": ("the model's output has a graph", "the model's output has no graph"),
    "loss_has_graph": ("the loss function's result has a graph", "the loss function's result has no graph"),
    "autograd_grad": ("autograd.grad was called", "autograd.grad was not called"),
    "second_forward": ("several forward passes came first", "one forward pass came first"),
    "second_backward": ("a backward pass had followed the last forward pass", "it followed a forward pass"),
    "stepped": ("an optimizer had stepped", "no optimizer had stepped"),
}
"""What a run shows at the moment of its error: how to say that it holds, and that it does not."""
