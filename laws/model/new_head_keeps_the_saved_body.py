"""A classifier that is loaded from a base model in shards, as fine-tuning begins, has all its weights."""

from __future__ import annotations

import torch

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.subjects.architectures import Architecture


def law(subject: Architecture) -> None:
    model = subject.new()
    require(model.base_model is not model, "the model has no base model of its own")
    model.base_model.save_pretrained("body", max_shard_size=sum(weight.nbytes for weight in model.parameters()) // 3)
    loaded = type(model).from_pretrained("body", config=model.config)
    check_values(_body(loaded), like=lambda: _body(model), tolerance=0, name="weights")


def _body(model: torch.nn.Module) -> torch.Tensor:
    return torch.nn.utils.parameters_to_vector(model.base_model.parameters())
