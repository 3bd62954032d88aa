"""A collator's batch holds exactly the samples, padded or packed as asked, with labels that ignore the padding.

The same samples give the same batch a second time, as they must in a second epoch.
"""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from fixtures.evidence import require
from laws.references.state_checks import check_same
from laws.subjects.collators import Collator


def law(subject: Collator) -> None:
    require(subject.samples, "there are no samples")
    collate, samples = subject.create(), copy.deepcopy(subject.samples)
    for name in ("batch", "second_batch"):
        batch = {key: value for key, value in collate(samples).items() if value is not None}
        check_same(sorted(batch), sorted(subject.batch), "the keys", name=name)
        for key, expected in subject.batch.items():
            check_same(np.asarray(batch[key]).tolist(), expected, key, name=name)
            if isinstance(expected, list):
                check_same(str(batch[key].dtype), _dtype(subject, key, expected), f"the type of {key}", name=name)


def _dtype(subject: Collator, key: str, values: list[Any]) -> str:
    whole = np.asarray(values).dtype.kind == "i"
    name = "int32" if key in subject.int32 else "int64" if whole else "float32"
    return f"torch.{name}" if subject.tensors == "pt" else name
