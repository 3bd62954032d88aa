"""Make a script with no seed repeatable. A seed of its own comes later, and so wins."""

from __future__ import annotations

import os
import random
import sys
import zlib
from typing import Any, Callable

AfterImport = Callable[[str, Callable[[Any], None]], None]


def seed_from_outside(after_import: AfterImport) -> None:
    random.seed(_seed())
    after_import("numpy.random", _seed_numpy)
    after_import("torch", lambda torch: torch.manual_seed(_seed()))


def _seed() -> int:
    """Without a seed, ranks would not share their random numbers, so they must not here."""
    processes = sys.modules.get("multiprocessing.process")
    name = processes.current_process().name if processes else "MainProcess"
    return zlib.crc32(f"{os.environ.get('RANK') or os.environ.get('LOCAL_RANK') or 0} {name}".encode())


def _seed_numpy(numpy_random: Any) -> None:
    numpy_random.seed(_seed())
    # From this, `default_rng()` takes its seed. A fork goes back to real entropy, or workers would all draw alike.
    module, entropy, pid = getattr(numpy_random, "bit_generator", None), random.Random(_seed()), os.getpid()
    if module is not None and hasattr(module, "randbits"):
        real = module.randbits
        module.randbits = lambda bits: (entropy.getrandbits if os.getpid() == pid else real)(bits)
