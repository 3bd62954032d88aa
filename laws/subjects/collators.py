"""transformers' data collators that draw no random numbers, for torch and numpy, padding on either side."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, Callable

import numpy as np
import torch
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast
from transformers.data import data_collator

from fixtures.evidence import setup
from fixtures.subjects import subjects
from laws.references.batches import packed_rows, padded_rows

OPENING, CLOSING, PADDING, MASK, FIRST_WORD, VOCABULARY = 1, 2, 3, 4, 5, 500
ROWS = [[1, 11, 12, 2], [1, 21, 22, 23, 24, 25, 2], [1, 31, 2], [1, 41, 42, 43, 2]]
TAGS = [[token + 50 for token in row] for row in ROWS]
TARGETS = [[61, 62], [63], [64, 65, 66, 67, 68], [69, 70, 71]]


@setup
def tokenizer_in_memory(left: bool = False) -> Any:
    special = {"unk_token": "<u>", "cls_token": "<s>", "sep_token": "</s>", "pad_token": "<p>", "mask_token": "<m>"}
    words = [*special.values(), *(f"w{number}" for number in range(FIRST_WORD, VOCABULARY))]
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<u>")),
        padding_side="left" if left else "right",
        model_input_names=["input_ids", "attention_mask"],
        **special,
    )


@dataclass
class Collator:
    """For your own: `Collator(lambda: collate, [{"x": [1]}, {"x": [2, 3]}], {"x": [[1, 0], [2, 3]]})`."""

    create: Callable[[], Callable[[list[Any]], Any]]
    samples: list[Any]
    batch: dict[str, Any]
    """As plain lists. Whole numbers stand for int64, and others for float32."""
    tensors: str = "pt"
    int32: tuple[str, ...] = ()


@subjects(requires=["torch>=2.0", "numpy", "transformers>=4.45"])
def collator() -> dict[str, Collator]:
    found = {"vacuous_no_samples": Collator(data_collator.DefaultDataCollator, [], {})}
    for tensors in ("pt", "np"):
        some = {**_stacking(tensors), **_packing(tensors)}
        for name, left, options in (
            ("", False, {}),
            ("_left", True, {"pad_to_multiple_of": 3}),
            ("_max_length", False, {"padding": "max_length", "max_length": 10, "pad_to_multiple_of": 4}),
        ):
            some.update({key + name: subject for key, subject in _padding(tensors, left, options).items()})
        found.update({f"{name}_{tensors}": subject for name, subject in some.items()})
    return found


def samples_of(**columns: Any) -> list[dict[str, Any]]:
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


def _arrays(tensors: str, rows: list[Any]) -> list[Any]:
    return [torch.tensor(row) if tensors == "pt" else np.array(row) for row in rows]


def _stacking(tensors: str) -> dict[str, Collator]:
    def stacked(samples: list[Any], labels: list[Any]) -> Collator:
        create = partial(data_collator.DefaultDataCollator, return_tensors=tensors)
        return Collator(create, samples, {"input_ids": rows, "labels": labels}, tensors)

    rows, classes, scores = [row[:3] for row in ROWS], [2, 0, 1, 2], [0.5, 1.25, -2.0, 3.5]
    tags, grades = [row[:3] for row in TAGS], [[score, 0.75] for score in scores]
    arrays = partial(_arrays, tensors)
    return {
        "default": stacked(samples_of(input_ids=rows, label=classes, text="abcd", absent=[None] * 4), classes),
        "default_scores": stacked(samples_of(input_ids=_arrays("np", rows), label=scores), scores),
        "default_arrays": stacked(samples_of(input_ids=arrays(rows), label=arrays(classes)), classes),
        "default_label_ids": stacked(samples_of(input_ids=rows, label=[None] * 4, label_ids=tags), tags),
        "default_label_arrays": stacked(samples_of(input_ids=rows, label_ids=arrays(tags)), tags),
        "default_objects": stacked(
            [SimpleNamespace(**s) for s in samples_of(input_ids=rows, label_ids=grades)], grades
        ),
    }


def _packing(tensors: str) -> dict[str, Collator]:
    def packed(samples: list[Any], batch: dict[str, Any], keys: str, **options: Any) -> Collator:
        create = partial(data_collator.DataCollatorWithFlattening, return_tensors=tensors, **options)
        batch = {key: value for key, value in batch.items() if key.startswith(("input_ids", "labels", *keys.split()))}
        return Collator(create, samples, batch, tensors, int32=("seq_idx", "cu_seq_lens_q", "cu_seq_lens_k"))

    unlabelled, labelled = samples_of(input_ids=ROWS), samples_of(input_ids=ROWS, labels=TAGS)
    found = {
        "flattening": packed(unlabelled, packed_rows(ROWS, ROWS), "position"),
        "flattening_labels": packed(
            labelled, packed_rows(ROWS, TAGS, -7), "", separator_id=-7, return_position_ids=False
        ),
    }
    accepted = inspect.signature(data_collator.DataCollatorWithFlattening.__init__).parameters
    if "return_seq_idx" in accepted:
        options = {"return_seq_idx": True, "return_flash_attn_kwargs": True}
        found["flattening_flash"] = packed(labelled, packed_rows(ROWS, TAGS), "position seq cu max", **options)
    if "position_ids_start" in accepted:
        arrays = samples_of(input_ids=_arrays(tensors, [*ROWS, []]), labels=_arrays(tensors, [*TAGS, []]))
        batch = packed_rows(ROWS, TAGS, first_position=2)
        found["flattening_arrays"] = packed(arrays, batch, "position", position_ids_start=2)
    return found


def _padding(tensors: str, left: bool, options: dict[str, Any]) -> dict[str, Collator]:
    def padded(name: str, samples: list[Any], batch: dict[str, Any], **more: Any) -> Collator:
        def create() -> Any:
            return getattr(data_collator, name)(tokenizer_in_memory(left), return_tensors=tensors, **options, **more)

        return Collator(create, samples, batch, tensors)

    pad = partial(padded_rows, left=left, multiple=options.get("pad_to_multiple_of"), length=options.get("max_length"))
    inputs = {"input_ids": pad(ROWS, PADDING), "attention_mask": pad([[1] * len(row) for row in ROWS], 0)}
    classes, ignored = [2, 0, 1, 2], -7 if left else -100
    ignoring = {"label_pad_token_id": ignored} if left else {}
    shifter = SimpleNamespace(prepare_decoder_input_ids_from_labels=lambda labels: labels[:, :-1])
    targets = pad(TARGETS, ignored)
    tagging, translating = "DataCollatorForTokenClassification", "DataCollatorForSeq2Seq"
    found = {
        "padding": padded(
            "DataCollatorWithPadding",
            samples_of(input_ids=ROWS, **{"label_ids" if left else "label": classes}),
            {**inputs, "labels": classes},
        ),
        "tokens": padded(
            tagging, samples_of(input_ids=ROWS, labels=TAGS), {**inputs, "labels": pad(TAGS, ignored)}, **ignoring
        ),
        "seq2seq": padded(
            translating, samples_of(input_ids=ROWS, labels=TARGETS), {**inputs, "labels": targets}, **ignoring
        ),
        "seq2seq_arrays": padded(
            translating,
            samples_of(input_ids=ROWS, label=_arrays("np", TARGETS)),
            {**inputs, "labels": targets, "decoder_input_ids": [row[:-1] for row in targets]},
            model=shifter,
            **ignoring,
        ),
    }
    if tensors == "pt" and hasattr(data_collator, "DataCollatorForMultipleChoice"):
        pairs = {key: [rows[:2], rows[2:]] for key, rows in inputs.items()}
        samples = samples_of(input_ids=[ROWS[:2], ROWS[2:]], **{"labels" if left else "label": [1, 0]})
        found["choices"] = padded("DataCollatorForMultipleChoice", samples, {**pairs, "labels": [1, 0]})
    if "max_length" not in options:
        causal = partial(padded, "DataCollatorForLanguageModeling", mlm=False)
        found["causal"] = causal(samples_of(input_ids=ROWS), {**inputs, "labels": pad(ROWS, -100)})
        for name, rows in (("causal_lists", ROWS), ("causal_equal_lists", [row[:4] for row in ROWS if len(row) > 3])):
            found[name] = causal(rows, {"input_ids": pad(rows, PADDING), "labels": pad(rows, -100)})
    if not options:
        same = [[1, 11, 2], [1, 21, 2]]
        unpadded = {"input_ids": same, "attention_mask": [[1] * 3] * 2, "labels": [[61, 62], [63, 64]]}
        samples = samples_of(input_ids=same, labels=unpadded["labels"])
        found["seq2seq_unpadded"] = padded(translating, samples, unpadded, padding=False)
        found["seq2seq_unlabelled"] = padded(translating, samples_of(input_ids=ROWS, labels=[None] * 4), inputs)
        found["tokens_unlabelled"] = padded(tagging, samples_of(input_ids=ROWS), inputs)
        samples = samples_of(input_ids=ROWS, label=_arrays(tensors, TAGS))
        found["tokens_label"] = padded(tagging, samples, {**inputs, "label": pad(TAGS, -100)})
    return found
