"""Start programs, and spell commands for the user to repeat."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from torchrepro.errors import CouldNotRun

_PR_SET_PDEATHSIG = 1


def require_runner() -> None:
    if sys.platform not in ("linux", "darwin"):
        raise CouldNotRun("Running cases and commands needs Linux or macOS. On Windows, use WSL.")


def is_linux() -> bool:
    """Only there is it safe to fork once torch is imported, and only there can the target watch its own processes."""
    return sys.platform == "linux"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def ending_with_us() -> Callable[[], object] | None:
    """For subprocess's `preexec_fn`, so that a SIGKILL of ours cannot leave the program running."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def run_program(command: Sequence[str | Path], **options: Any) -> subprocess.CompletedProcess[str]:
    """To its end, with its output as text. It ends with us, or it would go on writing into what the next run builds."""
    options |= {"capture_output": True, "preexec_fn": ending_with_us()}
    return subprocess.run(command, encoding="utf-8", errors="replace", **options)


def as_arguments(options: Iterable[tuple[str, object]]) -> list[str]:
    """An option whose value is True is a flag, and one with no value is left out."""
    return [word for name, value in options if value for word in ([name] if value is True else [name, str(value)])]
