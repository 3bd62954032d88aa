"""A DataLoader has a lambda as collate_fn, and starts its worker as Windows and macOS do.

A spawned worker gets its arguments by pickle, which raises on a lambda. The check is that an epoch holds every sample.
"""

import torch
from torch.utils.data import DataLoader

from fixtures.checks import check_equal

DATASET = [0, 1, 2, 3]
SPAWNED = {"num_workers": 1, "multiprocessing_context": "spawn"}


def broken():
    # <- The mistake: pickle finds a function by its name, and a lambda has none.
    _check_epoch(DataLoader(DATASET, batch_size=2, collate_fn=lambda rows: torch.tensor(rows), **SPAWNED))


def importable_function():
    _check_epoch(DataLoader(DATASET, batch_size=2, collate_fn=list, **SPAWNED))  # Any function with a name to import.


def no_workers():
    _check_epoch(DataLoader(DATASET, batch_size=2, collate_fn=lambda rows: torch.tensor(rows), num_workers=0))


def _check_epoch(loader):
    check_equal([int(sample) for rows in loader for sample in rows], like=lambda: DATASET, name="samples")
