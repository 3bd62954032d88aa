"""Which parameter of the new run is which of the old. The host uses this too."""

from __future__ import annotations

import re
from typing import Mapping, Sequence


def pair_names(old: Mapping[str, Sequence[int]], new: Mapping[str, Sequence[int]]) -> dict[str, str]:
    """New name to old name, given the shapes. A name that only gained, lost or reordered parts is the same one."""
    pairs = {name: name for name in new if name in old}
    left = {name: _parts(name) for name in old if name not in new}
    for name in (name for name in new if name not in old):
        words, numbers = _parts(name)
        for other, (other_words, other_numbers) in left.items():
            is_alike = numbers == other_numbers and (words <= other_words or other_words <= words)
            if is_alike and list(old[other]) == list(new[name]):
                pairs[name] = other
                del left[other]
                break
    return pairs


def _parts(name: str) -> tuple[set[str], list[str]]:
    return set(name.split(".")), re.findall(r"\d+", name)
