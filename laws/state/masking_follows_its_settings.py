"""A masking collator labels the asked share of the ordinary tokens, and hides or replaces them in the asked shares.

Every other token stays as it was. Words are chosen whole, and spans are no longer than allowed, where that is asked.
"""

from __future__ import annotations

from laws.references.masking_checks import check_nowhere, check_permutation, check_share
from laws.subjects.collators import FIRST_WORD, MASK
from laws.subjects.masking_collators import PIECES, MaskingCollator


def law(subject: MaskingCollator) -> None:
    original, batch = subject.original(), subject.collated(global_seed=1)
    inputs, labels = batch["input_ids"], batch["labels"]
    chosen, ordinary = labels != -100, original >= FIRST_WORD
    check_nowhere(chosen & ~ordinary, "a special token has a label", name="labels")
    check_nowhere(chosen & (labels != original), "a label is not the original token", name="labels")
    check_nowhere(~chosen & (inputs != original), "a token without a label has changed", name="inputs")

    together = PIECES if subject.whole_words else subject.longest_span or 1
    check_share(chosen[ordinary], subject.chosen, "of the tokens have a label", together, name="chosen")
    masked, replaced = inputs == MASK, (inputs != MASK) & (inputs != original)
    check_share(masked[chosen], subject.masked, "of the chosen tokens are masked", name="masked")
    check_share(replaced[chosen], subject.randomized, "of the chosen tokens are replaced", name="randomized")

    if subject.whole_words:
        words = chosen[:, 1:-1].reshape(-1, PIECES)
        check_nowhere(words.any(1) & ~words.all(1), "only part of a word is chosen", name="whole_words")
    if subject.longest_span:
        runs = chosen.unfold(1, 2 * subject.longest_span + 1, 1).all(2)  # Two spans may touch.
        check_nowhere(runs, "a run is longer than two of the longest spans", name="spans")
    if "perm_mask" in batch:
        check_permutation(batch["perm_mask"], batch["target_mapping"], chosen, ordinary)
    if subject.has_own_seed:
        check_nowhere(subject.collated(global_seed=2)["input_ids"] != inputs, "the seed gave other tokens", name="seed")
