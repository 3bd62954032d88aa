"""Clocks and gauges."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from torchrepro.corpus.cases import Case, Corpus
from torchrepro.runner.target import processes

TORCHREPRO = [sys.executable, "-m", "torchrepro"]


def seconds(*command: str | Path, check: bool = True, **variables: str) -> float:
    os.sync()  # What an earlier command wrote would otherwise reach the disk in this one's time.
    started = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if check and done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.monotonic() - started


@dataclass
class Usage:
    seconds: float = 0
    busy: float = 0
    """The share of the machine's time in which its cores were at work."""
    memory: int = 0
    """The peak of all its processes together, with shared pages counted once."""
    server: int = 0
    """The peak of the fork server's own memory."""


def usage(*command: str | Path) -> Usage:
    found, started, (idle, total) = Usage(), time.monotonic(), _ticks()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.returncode is None:
            family = processes.descendants()
            found.memory = max(found.memory, sum(map(processes.share_of_memory, family)))
            found.server = max([found.server, *(_server_memory(each.pid) for each in family if each.parent == run.pid)])
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(2)
    if run.returncode:
        sys.exit(f"{command} exited with {run.returncode}.")
    idle_now, total_now = _ticks()
    found.seconds, found.busy = time.monotonic() - started, 1 - (idle_now - idle) / (total_now - total)
    return found


def copy_cases(folder: Path, count: int) -> dict[str, Case]:
    """Make up a corpus of that many cases, and say which each is a copy of."""
    cases = list(Corpus().cases.values())
    copies = {f"{cases[n % len(cases)].id}_{n}": cases[n % len(cases)] for n in range(count)}
    for name, case in copies.items():
        (area := folder / "cases" / case.area).mkdir(parents=True, exist_ok=True)
        for path in (case.path, case.code_path):
            shutil.copy(path, area / f"{name}{path.suffix}")
    return copies


def _ticks() -> tuple[int, int]:
    ticks = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
    return ticks[3] + ticks[4], sum(ticks)


def _server_memory(pid: int) -> int:
    with contextlib.suppress(OSError, IndexError):
        if "\0server\0" in Path(f"/proc/{pid}/cmdline").read_text():
            return int(Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0]) * 1024
    return 0
