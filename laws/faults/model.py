"""For each law on models, one plausible bug in the library that the law must catch."""

from __future__ import annotations

from typing import Any


def checkpointed_gradients_equal_plain() -> None:
    """The second forward pass draws new dropout masks."""
    from functools import partial

    from transformers import modeling_utils

    modeling_utils.checkpoint = partial(modeling_utils.checkpoint, preserve_rng_state=False)


def saved_model_loads_the_same() -> None:
    """The last norm is left out of the saved weights."""
    from transformers import LlamaForCausalLM

    LlamaForCausalLM._keys_to_ignore_on_save = ["model.norm.weight"]


def padding_changes_nothing() -> None:
    """BERT drops the attention mask."""
    from transformers import BertModel

    forward = BertModel.forward
    BertModel.forward = lambda self, *args, attention_mask=None, **kwargs: forward(self, *args, **kwargs)


def packed_rows_equal_separate() -> None:
    """No boundary between packed rows is ever found."""
    from transformers import masking_utils

    masking_utils.find_packed_sequence_indices = lambda position_ids: position_ids * 0


def rows_are_independent() -> None:
    """Llama's norm takes its mean over the whole batch."""
    from transformers.models.llama.modeling_llama import LlamaRMSNorm

    LlamaRMSNorm.forward = lambda self, states: self.weight * states * states.pow(2).mean().rsqrt()


def causal_model_ignores_the_future() -> None:
    """Attention is never causal."""
    from torch.nn import functional

    attend = functional.scaled_dot_product_attention
    functional.scaled_dot_product_attention = lambda query, key, value, **options: attend(
        query, key, value, **{**options, "attn_mask": None, "is_causal": False}
    )


def model_loss_equals_the_formula() -> None:
    """The labels are shifted twice."""
    from transformers import LlamaForCausalLM

    forward = LlamaForCausalLM.forward
    LlamaForCausalLM.forward = lambda self, input_ids, attention_mask=None, labels=None: forward(
        self, input_ids, attention_mask, labels=None if labels is None else labels.roll(-1, 1)
    )


def classifier_loss_follows_the_problem_type() -> None:
    """The squared error is summed, and not averaged."""
    from torch import nn

    nn.MSELoss.forward = lambda self, output, target: (output - target).pow(2).sum()


def model_is_steady_in_eval_mode() -> None:
    """Dropout does not ask whether the model trains."""
    from torch import nn

    nn.Dropout.forward = lambda self, inputs: nn.functional.dropout(inputs, self.p)


def resized_vocabulary_keeps_the_logits() -> None:
    """The old rows of the head are not copied to the new one."""
    from transformers import PreTrainedModel

    PreTrainedModel._copy_lm_head_original_to_resized = lambda *args, **kwargs: None


def added_tokens_start_at_the_mean() -> None:
    """The added rows keep their random start."""
    from transformers import PreTrainedModel

    PreTrainedModel._init_added_embeddings_weights_with_mean = lambda *args, **kwargs: None


def new_head_keeps_the_saved_body() -> None:
    """When the new head is initialised, so are the linear layers that were loaded."""
    from torch import nn
    from transformers import BertPreTrainedModel

    def initialize(self: Any) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                layer.weight.data.normal_(std=0.02)

    BertPreTrainedModel.initialize_weights = initialize


def answer_loss_equals_the_formula() -> None:
    """The start and the end are swapped."""
    from transformers.loss.loss_utils import LOSS_MAPPING

    loss = LOSS_MAPPING["ForQuestionAnswering"]
    LOSS_MAPPING["ForQuestionAnswering"] = lambda start, end, *args, **kwargs: loss(end, start, *args, **kwargs)


def no_grad_pass_keeps_the_gradients() -> None:
    """A linear layer keeps the first cast of its weight, even one that was made under no_grad."""
    from torch import nn

    def forward(self: Any, inputs: Any) -> Any:
        return nn.functional.linear(inputs, vars(self).setdefault("cast", self.weight.bfloat16()), self.bias)

    nn.Linear.forward = forward


def compiled_gradients_equal_eager() -> None:
    """The model is traced in eval mode."""
    import torch

    compile_model = torch.compile
    torch.compile = lambda model, **options: compile_model(model.eval(), **options)


def trainer_accumulation_equals_large_batch() -> None:
    """The Trainer counts the labels of the first batch only."""
    from transformers import Trainer

    get_batch_samples = Trainer.get_batch_samples

    def miscounted(self: Any, *args: Any) -> Any:
        batches, _ = get_batch_samples(self, *args)
        return batches, batches[0]["labels"].ne(-100).sum() if batches else None

    Trainer.get_batch_samples = miscounted
