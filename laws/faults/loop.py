"""For each law on loops, one plausible bug in the library that the law must catch."""

from __future__ import annotations

from typing import Any


def steps_equal_hand_written_ones() -> None:
    """The Trainer decays biases and norms too."""
    from transformers import Trainer

    Trainer.get_decay_parameter_names = lambda self, model: [name for name, _ in model.named_parameters()]


def accumulation_equals_large_batch() -> None:
    """accelerate does not divide the loss by the accumulation steps."""
    from accelerate import Accelerator

    Accelerator.backward = lambda self, loss: loss.backward()


def short_window_equals_short_batch() -> None:
    """Fabric clears the gradients when it is asked not to average them, so all but a window's last two are lost."""
    from lightning.fabric import Fabric

    no_backward_sync = Fabric.no_backward_sync

    def clearing(self: Any, module: Any, enabled: bool = True) -> Any:
        if enabled:
            module.zero_grad()
        return no_backward_sync(self, module, enabled)

    Fabric.no_backward_sync = clearing


def two_ranks_equal_one_process() -> None:
    """accelerate never lets DDP average the gradients of an accumulation."""
    import contextlib

    from accelerate import Accelerator

    accumulate = Accelerator.accumulate

    @contextlib.contextmanager
    def unsynchronized(self: Any, model: Any) -> Any:
        with accumulate(self, model), self.no_sync(model):
            yield

    Accelerator.accumulate = unsynchronized


def each_row_is_seen_once_an_epoch() -> None:
    """The seedable sampler stays in its first epoch."""
    from accelerate.data_loader import SeedableRandomSampler

    SeedableRandomSampler.set_epoch = lambda self, epoch: None


def two_ranks_share_out_each_epoch() -> None:
    """Both ranks take the batches of the first."""
    from accelerate.data_loader import BatchSamplerShard

    BatchSamplerShard.process_index = property(lambda self: 0, lambda self, index: None)


def seed_fixes_the_run() -> None:
    """The Trainer seeds only torch."""
    import torch
    from transformers import trainer

    trainer.set_seed = torch.manual_seed


def resuming_between_epochs_changes_nothing() -> None:
    """The Trainer does not restore its generators."""
    from transformers import Trainer

    Trainer._load_rng_state = lambda self, checkpoint: None


def resuming_within_an_epoch_changes_nothing() -> None:
    """Skipping leaves out one batch too many."""
    from accelerate.data_loader import SkipBatchSampler

    start = SkipBatchSampler.__init__
    SkipBatchSampler.__init__ = lambda self, sampler, skip_batches: start(self, sampler, skip_batches + 1)


def resuming_two_ranks_changes_nothing() -> None:
    """Both ranks load the generators of the first."""
    from accelerate import accelerator

    load = accelerator.load_accelerator_state

    def as_first_rank(*args: Any, **kwargs: Any) -> Any:
        return load(*args[:5], 0, *args[6:], **kwargs)

    accelerator.load_accelerator_state = as_first_rank


def logged_losses_equal_the_formula() -> None:
    """The Trainer does not start its sum of losses again after logging it."""
    from transformers import Trainer

    log = Trainer._maybe_log_save_evaluate
    Trainer._maybe_log_save_evaluate = lambda self, loss, *args, **kwargs: log(self, loss.clone(), *args, **kwargs)


def evaluation_equals_the_formula() -> None:
    """Lightning gives a short batch the weight of a full one."""
    from lightning.pytorch.trainer.connectors.logger_connector import result

    result.extract_batch_size = lambda batch: 1


def two_ranks_report_as_one_process() -> None:
    """gather_for_metrics keeps the rows that fill up the last batch."""
    from accelerate import Accelerator

    Accelerator.gather_for_metrics = Accelerator.gather


def evaluation_leaves_training_unchanged() -> None:
    """Lightning leaves the module in eval mode after a validation."""
    from lightning.pytorch.loops.evaluation_loop import _EvaluationLoop

    _EvaluationLoop._on_evaluation_model_train = lambda self: None


def mixed_precision_stays_close() -> None:
    """accelerate clips gradients that are still scaled."""
    from accelerate import Accelerator

    Accelerator.unscale_gradients = lambda self, optimizer=None: None


def run_stops_at_max_steps() -> None:
    """Lightning looks at its limit on the steps only between epochs."""
    from lightning.pytorch.loops import training_epoch_loop

    training_epoch_loop._is_max_limit_reached = lambda current, maximum: False


def early_stopping_keeps_the_best_weights() -> None:
    """The Trainer does not load its best checkpoint."""
    from transformers import Trainer

    Trainer._load_best_model = lambda self: None


def rate_falls_on_a_plateau() -> None:
    """The Trainer never gives its metric to the scheduler."""
    from transformers import Trainer

    evaluate = Trainer._evaluate
    Trainer._evaluate = lambda self, trial, ignored, skip_scheduler=False: evaluate(self, trial, ignored, True)
