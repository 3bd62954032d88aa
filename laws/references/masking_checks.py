"""Checks of a batch whose tokens were chosen at random."""

from __future__ import annotations

import torch
from torch import Tensor

from fixtures.evidence import check, require


@check
def check_nowhere(faults: Tensor, what: str) -> str | None:
    return f"{what}, in {int(faults.sum())} places" if faults.any() else None


@check
def check_share(hits: Tensor, expected: float, what: str, together: int = 1) -> str | None:
    """Allow five standard deviations, for draws that each decide `together` tokens."""
    require(len(hits) > 500, "too few tokens to tell a share")
    share = float(hits.double().mean())
    # A random token may also be the mask, or the one that it replaces.
    allowed = 5 * (expected * (1 - expected) * together / len(hits)) ** 0.5 + 0.003
    return None if abs(share - expected) <= allowed else f"{share:.1%} {what}, not {expected:.1%}"


@check
def check_permutation(hidden: Tensor, targets: Tensor, chosen: Tensor, ordinary: Tensor) -> str | None:
    """XLNet's masks. `hidden[row, i, j]` says that token i may not look at token j."""
    hidden, same = hidden.bool(), torch.eye(chosen.shape[1], dtype=torch.bool)
    both_chosen = chosen[:, :, None] & chosen[:, None, :]
    faults = {
        "a token that is not predicted is hidden": hidden & ~chosen[:, None, :],
        "the context sees a predicted token": ~hidden & (ordinary & ~chosen)[:, :, None] & chosen[:, None, :],
        "a predicted token sees itself": ~hidden & both_chosen & same,
        "of two predicted tokens, not exactly one sees the other": (hidden == hidden.mT) & both_chosen & ~same,
        "the predictions are not in the order of the tokens": targets.bool() != same,
    }
    if not (hidden & both_chosen).tril(-1).any():
        return "the tokens are predicted from left to right, in no permutation"
    return next((fault for fault, places in faults.items() if places.any()), None)
