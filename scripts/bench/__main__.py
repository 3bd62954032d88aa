"""Measure the figures of docs/figures.md: `python scripts/bench [PART...]`."""

import os
import sys
import tempfile
from pathlib import Path

from commands import bisect, report
from large import cells, shards
from recording import recording, watching
from running import corpus, laws, loop, matrix, scale

from torchrepro.environments.cache_folders import cache_folder

_PARTS = corpus, laws, shards, cells, loop, matrix, scale, bisect, report, recording, watching
PARTS = {part.__name__: part for part in _PARTS}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"Choose from: {', '.join(PARTS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for part in sys.argv[1:] or PARTS:
        # On the cache's file system, where hard links work.
        with tempfile.TemporaryDirectory(dir=cache_folder("uv").parent, prefix="bench-") as scratch:
            PARTS[part](Path(scratch))
