"""Two rows that are packed into one give the logits that each gives alone.

The position ids start again where the second row begins, and there is no attention mask and no cache. That is how
DataCollatorWithFlattening packs rows, and how transformers knows that they are packed.
"""

from __future__ import annotations

from typing import Any

import torch

from fixtures.checks import check_values
from fixtures.evidence import require
from laws.subjects.architectures import Architecture
from laws.subjects.models import ROUNDING


def law(subject: Architecture) -> None:
    require(subject.takes("position_ids"), "the model takes no position ids")
    model, tokens = subject.new().eval(), subject.batch(lengths=[12])["input_ids"]
    require(model._supports_attention_backend, "the model does not use the shared attention code, which finds the rows")
    require(_only_attends(model), "layers with a state or a convolution need to be told where the rows end")

    def logits(*rows: torch.Tensor) -> torch.Tensor:
        positions = torch.cat([torch.arange(row.shape[1]) for row in rows])[None]
        return model(input_ids=torch.cat(rows, dim=1), position_ids=positions, use_cache=False).logits

    first, second = tokens[:, :5], tokens[:, 5:]
    separate = torch.cat([logits(first), logits(second)], dim=1)
    check_values(logits(first, second), like=lambda: separate, tolerance=ROUNDING, name="logits")


def _only_attends(model: Any) -> bool:
    layer_types = getattr(model.config.get_text_config(), "layer_types", None) or []
    convolves = any(isinstance(part, torch.nn.Conv1d) for part in model.modules())
    return not convolves and "linear_attention" not in layer_types
