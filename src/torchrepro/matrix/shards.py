"""Divide the cells of a run among machines, so that each works out the same division by itself."""

import hashlib
import heapq
import re
from collections.abc import Mapping

from torchrepro.corpus.cases import Corpus
from torchrepro.errors import BadInput
from torchrepro.results.runs import MOST_SHARDS, Shard


def read_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if not (match and 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS):
        raise BadInput(f"--shard: {text!r} is not I/N, such as 2/3. I counts from 1, and N is at most {MOST_SHARDS}.")
    return Shard(index=int(match[1]), count=int(match[2]))


def divide(seconds: Mapping[str, float], count: int) -> dict[str, int]:
    """The shard of each piece of work. The longest goes first, to the shard that has least so far.

    What takes no time goes to the first shard, so that no other holds only skips.
    """
    loads, shards = [(0.0, index) for index in range(1, count + 1)], dict.fromkeys(seconds, 1)
    for name in sorted(filter(seconds.get, seconds), key=lambda name: (-seconds[name], name)):
        load, shards[name] = loads[0]
        heapq.heapreplace(loads, (load + seconds[name], shards[name]))
    return shards


def digest_of(shards: Mapping[str, int], corpus: Corpus) -> str:
    """Equal on two machines that run the same code, and give each cell to the same shard."""
    facts = sorted(shards.items()), sorted((corpus.modules | corpus.law_modules).items())
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
