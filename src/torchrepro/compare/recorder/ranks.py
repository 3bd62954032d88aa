"""Know this process's rank, and stop the command together with the others."""

from __future__ import annotations

import os
import sys
import time
from typing import Any

import torch

_WAIT_FOR_RANKS = 30


def rank_and_count() -> tuple[int, int]:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    return int(os.environ.get("RANK") or 0), 1


def stop_command(settings: dict[str, Any], ranks: int) -> None:
    """Once the other ranks have noted their last step too, have the supervisor end the command."""
    folder, deadline = settings["folder"], time.monotonic() + _WAIT_FOR_RANKS
    open(os.path.join(folder, f"{os.getpid()}.stopped"), "w").close()
    while sum(name.endswith(".stopped") for name in os.listdir(folder)) < ranks and time.monotonic() < deadline:
        time.sleep(0.02)
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    open(settings["stop_file"], "w").close()
    time.sleep(_WAIT_FOR_RANKS)
    os._exit(0)
