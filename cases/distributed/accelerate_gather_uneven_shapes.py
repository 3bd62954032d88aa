"""Two ranks gather predictions that each has padded only to the length of its own batch.

A gather needs one shape on all ranks. The check compares what was gathered with both rows, padded to the longer.
"""

import torch

from fixtures.accelerator import new_accelerator
from fixtures.checks import check_equal
from fixtures.ranks import on_two_ranks

TOKENS_OF_RANK = ([[5, 6, 7]], [[8, 9]])


def broken():
    def gather(rank):
        accelerator, tokens = new_accelerator(), torch.tensor(TOKENS_OF_RANK[rank])
        return accelerator.gather(tokens).tolist()  # <- The mistake: the ranks' shapes differ.

    _check(on_two_ranks(gather))


def pad_across_processes():
    def gather(rank):
        accelerator, tokens = new_accelerator(), torch.tensor(TOKENS_OF_RANK[rank])
        return accelerator.gather(accelerator.pad_across_processes(tokens, dim=1, pad_index=-100)).tolist()

    _check(on_two_ranks(gather))


def _check(gathered_by_rank):
    check_equal(gathered_by_rank, like=lambda: 2 * [[[5, 6, 7], [8, 9, -100]]], name="gathered")
