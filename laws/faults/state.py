"""For each law of the state family, one plausible bug in the library that the law must catch."""

from __future__ import annotations


def optimizer_step_equals_formula() -> None:
    """AdamW gives every parameter group the default rate."""
    import torch

    step = torch.optim.AdamW.step

    def with_one_rate(self, *args, **kwargs):
        for group in self.param_groups:
            group["lr"] = self.defaults["lr"]
        return step(self, *args, **kwargs)

    torch.optim.AdamW.step = with_one_rate


def fast_optimizer_equals_plain_loop() -> None:
    """The foreach form of Adam forgets to keep the largest second moment."""
    import torch

    torch._foreach_maximum_ = torch._foreach_copy_


def restored_optimizer_goes_on() -> None:
    """An optimizer that loads a state counts its steps from zero again."""
    import torch

    load = torch.optim.Optimizer.load_state_dict

    def without_steps(self, state):
        load(self, state)
        for of_weight in self.state.values():
            of_weight["step"].zero_()

    torch.optim.Optimizer.load_state_dict = without_steps


def schedule_equals_formula() -> None:
    """The cosine schedule is one step too long."""
    from torch.optim.lr_scheduler import CosineAnnealingLR

    create = CosineAnnealingLR.__init__
    CosineAnnealingLR.__init__ = lambda self, optimizer, T_max, **rest: create(self, optimizer, T_max + 1, **rest)


def restored_scheduler_goes_on() -> None:
    """LambdaLR leaves its position out of its state."""
    from torch.optim.lr_scheduler import LambdaLR

    save = LambdaLR.state_dict
    LambdaLR.state_dict = lambda self: {key: value for key, value in save(self).items() if key != "last_epoch"}


def scheduler_resumes_from_last_epoch() -> None:
    """LambdaLR does not pass last_epoch on."""
    from torch.optim.lr_scheduler import LambdaLR

    create = LambdaLR.__init__
    LambdaLR.__init__ = lambda self, optimizer, lr_lambda, last_epoch=-1: create(self, optimizer, lr_lambda)


def loader_gives_each_sample_once() -> None:
    """DistributedSampler shuffles differently on each rank."""
    from torch.utils.data import DistributedSampler

    DistributedSampler.set_epoch = lambda self, epoch: setattr(self, "epoch", epoch + self.rank)


def loader_length_counts_its_batches() -> None:
    """BatchSampler rounds its length down."""
    from torch.utils.data import BatchSampler

    BatchSampler.__len__ = lambda self: len(self.sampler) // self.batch_size


def loader_shuffles_each_epoch() -> None:
    """DistributedSampler ignores the epoch."""
    from torch.utils.data import DistributedSampler

    DistributedSampler.set_epoch = lambda self, epoch: None


def workers_draw_different_numbers() -> None:
    """Every worker gives numpy the same seed."""
    from torch.utils.data._utils import worker

    worker._generate_state = lambda base_seed, worker_id: [1, 2, 3, 4]


def resumed_loader_goes_on() -> None:
    """One batch too many is skipped."""
    from accelerate.data_loader import SkipBatchSampler

    create = SkipBatchSampler.__init__
    SkipBatchSampler.__init__ = lambda self, batches, skip_batches=0: create(self, batches, skip_batches + 1)


def prepared_loader_marks_its_end() -> None:
    """The remainder is worked out from the batch of one rank, not of all."""
    from accelerate.data_loader import DataLoaderShard

    DataLoaderShard.total_batch_size = property(lambda self: self.batch_sampler.batch_size)


def collated_batch_equals_formula() -> None:
    """DataCollatorForSeq2Seq pads the labels with the padding token, which the loss then counts."""
    from transformers import DataCollatorForSeq2Seq

    collate = DataCollatorForSeq2Seq.__call__

    def with_padding_token(self, features):
        self.label_pad_token_id = self.tokenizer.pad_token_id
        return collate(self, features)

    DataCollatorForSeq2Seq.__call__ = with_padding_token


def masking_follows_its_settings() -> None:
    """The tokenizer reports no special tokens, so that padding is masked too."""
    from transformers import PreTrainedTokenizerFast

    PreTrainedTokenizerFast.get_special_tokens_mask = lambda self, ids, **options: [0] * len(ids)
