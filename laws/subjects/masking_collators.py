"""transformers' data collators that choose at random which tokens a model must predict."""

from __future__ import annotations

import inspect
import random
from dataclasses import dataclass, replace
from typing import Any, Callable

import numpy as np
import torch
from transformers.data import data_collator

from fixtures.evidence import require
from fixtures.subjects import subjects
from laws.references.batches import padded_rows
from laws.subjects.collators import CLOSING, FIRST_WORD, OPENING, PADDING, VOCABULARY, samples_of, tokenizer_in_memory

PIECES = 3
"""The tokens in a word."""


@dataclass
class MaskingCollator:
    """For your own: `MaskingCollator(lambda tokenizer: MyCollator(tokenizer, rate=0.3), chosen=0.3)`."""

    create: Callable[[Any], Callable[[list[Any]], Any]]
    chosen: float = 0.15
    """The share of the ordinary tokens that get a label."""
    masked: float = 0.8
    randomized: float = 0.1
    """Both are shares of the chosen tokens. The rest stay as they are."""
    longest_span: int | None = None
    whole_words: bool = False
    has_own_seed: bool = False
    columns: tuple[str, ...] = ("input_ids",)
    lengths: tuple[int, ...] = (62, 41, 56) * 100

    def rows(self) -> list[list[int]]:
        require(self.lengths, "there are no tokens to mask")
        draw = random.Random(0)
        return [[OPENING, *draw.choices(range(FIRST_WORD, VOCABULARY), k=n - 2), CLOSING] for n in self.lengths]

    def original(self) -> torch.Tensor:
        return torch.tensor(padded_rows(self.rows(), PADDING))

    def collated(self, global_seed: int) -> dict[str, torch.Tensor]:
        columns = {
            "input_ids": self.rows(),
            "special_tokens_mask": [[1] + [0] * (length - 2) + [1] for length in self.lengths],
            "offset_mapping": [_offsets(length) for length in self.lengths],
        }
        for seed in (torch.default_generator.manual_seed, np.random.seed, random.seed):
            seed(global_seed)
        batch = self.create(tokenizer_in_memory())(samples_of(**{name: columns[name] for name in self.columns}))
        return {key: torch.as_tensor(value) for key, value in batch.items()}


def _offsets(length: int) -> list[tuple[int, int]]:
    """Where each token lies in a text whose pieces have one letter, and whose words have a space between them."""
    starts = [piece + piece // PIECES for piece in range(length - 2)]
    return [(0, 0), *((start, start + 1) for start in starts), (0, 0)]


@subjects(requires=["torch>=2.0", "numpy", "transformers>=4.45"])
def masking_collator() -> dict[str, MaskingCollator]:
    found = {"vacuous_no_tokens": MaskingCollator(data_collator.DataCollatorForLanguageModeling, lengths=())}
    for tensors in ("pt", "np"):
        found.update({f"{name}_{tensors}": subject for name, subject in _masking(tensors).items()})
    return found


def _masking(tensors: str) -> dict[str, MaskingCollator]:
    def bert(**options: Any) -> Callable[[Any], Any]:
        return lambda tokenizer: data_collator.DataCollatorForLanguageModeling(
            tokenizer, return_tensors=tensors, **options
        )

    def xlnet(**options: Any) -> Callable[[Any], Any]:
        return lambda tokenizer: data_collator.DataCollatorForPermutationLanguageModeling(
            tokenizer, return_tensors=tensors, **options
        )

    marked = ("input_ids", "special_tokens_mask")
    found = {
        "mlm": MaskingCollator(bert()),
        "mlm_marked": MaskingCollator(bert(mlm_probability=0.6), 0.6, columns=marked),
        "permutation": MaskingCollator(xlnet(), 1 / 6, 1, 0, longest_span=5),
        "permutation_short_spans": MaskingCollator(xlnet(plm_probability=0.25, max_span_length=2), 0.25, 1, 0, 2),
    }
    accepted = inspect.signature(data_collator.DataCollatorForLanguageModeling).parameters
    if "seed" in accepted:
        shares = {"mlm_probability": 0.6, "mask_replace_prob": 0.45, "random_replace_prob": 0.35}
        found["mlm_shares"] = MaskingCollator(bert(**shares), 0.6, 0.45, 0.35)
        found["mlm_seeded"] = MaskingCollator(bert(seed=11, **shares), 0.6, 0.45, 0.35, has_own_seed=True)
        found["mlm_never_random"] = MaskingCollator(bert(**{**shares, "random_replace_prob": 0}), 0.6, 0.45, 0)
    if "whole_word_mask" in accepted:
        options = {"whole_word_mask": True, "mlm_probability": 0.4}
        only_masks = bert(**options, mask_replace_prob=1, random_replace_prob=0)
        words = MaskingCollator(only_masks, 0.4, 1, 0, whole_words=True, columns=(*marked, "offset_mapping"))
        found["whole_words_ragged"] = words
        found["whole_words"] = replace(words, create=bert(**options), lengths=(62,) * 300)
    return found
