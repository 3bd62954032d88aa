"""No two workers of a loader, and no two epochs, draw the same numbers from torch's, Python's or numpy's generator."""

from __future__ import annotations

import torch

from fixtures.evidence import require
from laws.references.state_checks import check_same
from laws.subjects.loaders import GENERATORS, Loader, epochs_of


def law(subject: Loader) -> None:
    require(subject.workers, "this loader has no workers")
    read = subject.on_each_rank(lambda build: torch.cat([batch for epoch in epochs_of(build(), 2) for batch in epoch]))
    for ranks in read.values():
        for samples in ranks:
            for column, generator in enumerate(GENERATORS, start=1):
                draws = samples[:, column].tolist()
                check_same(len(set(draws)), len(draws), "different numbers in two epochs", name=f"{generator}_draws")
