"""Each sample of a data set has a field that is None, and the DataLoader batches them in the default way.

The default cannot batch None, and raises. The check compares the batch with the rows of the data.
"""

import torch
from torch.utils.data import DataLoader

from fixtures.checks import check_values
from fixtures.toys import noise

ROWS = noise(4, 3)


def broken():
    samples = [{"x": row, "mask": None} for row in ROWS]  # <- The mistake: None is no tensor, number or string.
    _check(DataLoader(samples, batch_size=4))


def only_supported_types():
    samples = [{"x": row} for row in ROWS]
    _check(DataLoader(samples, batch_size=4))


def own_collate_fn():
    def collate(samples):
        return {"x": torch.stack([sample["x"] for sample in samples]), "mask": [sample["mask"] for sample in samples]}

    samples = [{"x": row, "mask": None} for row in ROWS]
    _check(DataLoader(samples, batch_size=4, collate_fn=collate))


def _check(loader):
    check_values(next(iter(loader))["x"], like=lambda: noise(4, 3), name="batch")
