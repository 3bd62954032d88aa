"""Small networks for peft to adapt: one for each kind of layer, and a few tiny transformers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Sequence

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Base:
    build: Callable[[], nn.Module]
    inputs: Callable[[], dict[str, Tensor]]
    layers: Sequence[str]
    """The full names of the layers to adapt."""
    task: str | None = None
    head: str | None = None
    """A layer that the task trains in full."""


def noise(*shape: int, seed: int = 0) -> Tensor:
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


class Stack(nn.Module):
    """Two layers to adapt, of different shapes, and a norm and a head to leave alone."""

    def __init__(self, first: nn.Module, second: nn.Module) -> None:
        super().__init__()
        self.first, self.second, self.norm, self.head = first, second, nn.LayerNorm(8), nn.Linear(8, 5)

    def features(self, x: Tensor) -> Tensor:
        return self.second(self.first(x).tanh())

    def forward(self, x: Tensor) -> Tensor:
        features = self.features(x)
        return self.head(features + self.norm(features))


class Convolutions(Stack):
    def features(self, x: Tensor) -> Tensor:
        return super().features(x).movedim(1, -1)


class Embeddings(Stack):
    def features(self, x: Tensor) -> Tensor:
        return self.first(x)[..., 4:12] + self.first(x)[..., :8] * self.second(x.flip(1))


class Attentions(Stack):
    def features(self, x: Tensor) -> Tensor:
        x = x + self.first(x, x, x)[0]
        return x + self.second(x, x, x, need_weights=False)[0]


class Experts(nn.Module):
    """A weight of three dimensions, laid out as in the mixtures of experts of transformers."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, outputs, inputs) / inputs**0.5)

    def forward(self, x: Tensor) -> Tensor:
        return sum((index + 1) / 3 * x @ weight.T for index, weight in enumerate(self.weight))


def _transposed() -> nn.Module:
    from transformers.pytorch_utils import Conv1D

    model = Stack(Conv1D(16, 16), Conv1D(8, 16))
    for parameter in [*model.first.parameters(), *model.second.parameters()]:
        nn.init.normal_(parameter, std=0.2)
    return model


def _toy(build: Callable[[], nn.Module], *shape: int) -> Base:
    return Base(build, lambda: {"x": noise(*shape) if shape else TOKENS}, ["first", "second"])


TOKENS = torch.tensor([[5, 17, 3, 22, 8, 21], [9, 1, 13, 2, 20, 14], [4, 3, 22, 7, 0, 0]])
UNEVEN: dict[str, Any] = {"padding": (2, 1), "dilation": (2, 1), "padding_mode": "reflect", "bias": False}

TOYS = {
    "linear": _toy(lambda: Stack(nn.Linear(16, 24), nn.Linear(24, 8)), 3, 4, 16),
    "transposed": _toy(_transposed, 3, 4, 16),
    "conv1d": _toy(lambda: Convolutions(nn.Conv1d(8, 16, 3, 2, 1), nn.Conv1d(16, 8, 1)), 3, 8, 7),
    "conv2d": _toy(lambda: Convolutions(nn.Conv2d(8, 16, 3, 2, 1), nn.Conv2d(16, 8, 1)), 3, 8, 5, 4),
    "conv3d": _toy(lambda: Convolutions(nn.Conv3d(8, 16, 2, 2, 1), nn.Conv3d(16, 8, 1)), 3, 8, 3, 2, 2),
    "dilated": _toy(lambda: Convolutions(nn.Conv2d(8, 16, (3, 2), **UNEVEN), nn.Conv2d(16, 8, 1, 2)), 3, 8, 5, 4),
    "grouped": _toy(lambda: Convolutions(nn.Conv2d(8, 16, 2, groups=2), nn.Conv2d(16, 8, 1, groups=2)), 3, 8, 4, 3),
    "embedding": _toy(lambda: Embeddings(nn.Embedding(24, 12), nn.Embedding(32, 8))),
    "attention": _toy(lambda: Attentions(*(nn.MultiheadAttention(8, 2, batch_first=True) for _ in range(2))), 3, 4, 8),
    "experts": _toy(lambda: Stack(Experts(16, 24), Experts(24, 8)), 3, 4, 16),
}


def _transformer(name: str, **options: Any) -> Callable[[], nn.Module]:
    def build() -> nn.Module:
        import transformers

        architecture = getattr(transformers, name)
        # No input holds the padding token, whose embedding affects the output and by design gets no gradient.
        return architecture(architecture.config_class(vocab_size=24, pad_token_id=23, **options))

    return build


def _text(**targets: Tensor) -> Callable[[], dict[str, Tensor]]:
    return lambda: {"input_ids": TOKENS, "attention_mask": (TOKENS != 0).long(), **targets}


# Weights larger than usual, so that attention is far from uniform and every layer has a say in the output.
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2}
LLAMA = {**SIZES, "intermediate_size": 24, "num_key_value_heads": 1}
BERT = {**SIZES, "intermediate_size": 24, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
GPT2 = {**SIZES, "resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0, "bos_token_id": 1, "eos_token_id": 2}
T5 = {"d_model": 16, "d_kv": 8, "d_ff": 24, "num_layers": 2, "num_heads": 2, "dropout_rate": 0.0}
BART = {
    **{f"{half}_{size}": 2 for half in ("encoder", "decoder") for size in ("layers", "attention_heads")},
    **{"d_model": 16, "encoder_ffn_dim": 24, "decoder_ffn_dim": 24, "dropout": 0.0, "init_std": 0.2},
}

IN_LLAMA = ["model.layers.0.self_attn.q_proj", "model.layers.1.mlp.down_proj"]
IN_BERT = ["bert.encoder.layer.0.attention.self.value", "bert.encoder.layer.1.intermediate.dense"]
NEXT_TOKENS = _text(labels=TOKENS.masked_fill(TOKENS == 0, -100))
CLASSES = _text(labels=torch.tensor([1, 0, 1]))
ANSWERS = _text(labels=TOKENS[:, :4].flip(0).contiguous())

TRANSFORMERS = {
    "llama": Base(_transformer("LlamaForCausalLM", **LLAMA), NEXT_TOKENS, IN_LLAMA, "CAUSAL_LM"),
    "tied": Base(
        _transformer("LlamaForCausalLM", **LLAMA, tie_word_embeddings=True), NEXT_TOKENS, IN_LLAMA, "CAUSAL_LM"
    ),
    "gpt2": Base(
        _transformer("GPT2LMHeadModel", **GPT2),
        NEXT_TOKENS,
        ["transformer.h.0.attn.c_attn", "transformer.h.1.attn.c_proj"],
        "CAUSAL_LM",
    ),
    "scorer": Base(_transformer("LlamaForSequenceClassification", **LLAMA), CLASSES, IN_LLAMA, "SEQ_CLS", "score"),
    "classifier": Base(
        _transformer("BertForSequenceClassification", **BERT), CLASSES, IN_BERT, "SEQ_CLS", "classifier"
    ),
    "tagger": Base(
        _transformer("BertForTokenClassification", **BERT), _text(labels=TOKENS % 2), IN_BERT, "TOKEN_CLS", "classifier"
    ),
    "reader": Base(
        _transformer("BertForQuestionAnswering", **BERT),
        _text(start_positions=torch.tensor([1, 3, 0]), end_positions=torch.tensor([4, 3, 2])),
        IN_BERT,
        "QUESTION_ANS",
        "qa_outputs",
    ),
    "t5": Base(
        _transformer("T5ForConditionalGeneration", **T5, dense_act_fn="gelu", decoder_start_token_id=0),
        ANSWERS,
        ["encoder.block.0.layer.0.SelfAttention.v", "decoder.block.1.layer.1.EncDecAttention.q"],
        "SEQ_2_SEQ_LM",
    ),
    "bart": Base(
        _transformer("BartForConditionalGeneration", **BART, scale_embedding=True),
        ANSWERS,
        ["model.encoder.layers.0.self_attn.v_proj", "model.decoder.layers.1.fc1"],
        "SEQ_2_SEQ_LM",
    ),
}
