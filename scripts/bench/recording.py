"""What recording and watching cost a real training."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from measuring import TORCHREPRO, seconds

_SCRIPT = Path(__file__).with_name("fine_tune.py")
_DISTILGPT2, _TEN_TIMES = (6, 768), (38, 1280)
"""Layers and width. The second is about the shape of GPT-2 large."""
_STEADY_MEMORY = ["MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={2**36}"]
"""Freed memory is kept. On a virtual machine, page faults would make a step longer, and vary it by more than we add."""


def recording(scratch: Path) -> None:
    python = subprocess.check_output([*TORCHREPRO, "python", "latest"], text=True).strip()
    record = [*TORCHREPRO, "record", "--python", python, "--steps=100", "--out", str(scratch / "run.json"), "--"]

    def train(launcher: list[str], *numbers: int) -> Any:
        seconds(*launcher, python, str(_SCRIPT), str(scratch / "out.json"), *map(str, numbers))
        return json.loads((scratch / "out.json").read_text())

    def added_time(pairs: int, shape: tuple[int, int], rows: int, length: int) -> float:
        run = train([*record, "env", *_STEADY_MEMORY], 2 * pairs + 2, *shape, rows, length)
        noted = len(json.loads((scratch / "run.json").read_text())["processes"][0]["steps"])
        assert noted == pairs + 1, "The recorder was not paused for every second step."
        recorded, plain = run["seconds"][2::2], run["seconds"][3::2]
        added = float(statistics.median(a - b for a, b in zip(recorded, plain, strict=True)))
        print(
            f"{run['parameters'] / 1e6:.0f}M parameters, {rows} rows of {length} tokens: recording adds {added:.3f} s "
            f"to a step of {statistics.median(plain):.3f} s ({added / statistics.median(plain):+.1%})."
        )
        return added

    added_time(12, _DISTILGPT2, 4, 128)
    plain, recorded = (train(launcher, 3, *_DISTILGPT2, 4, 128)["peak"] / 2**30 for launcher in ([], record))
    print(f"Its peak memory is {recorded:.2f} GB against {plain:.2f} GB ({recorded / plain - 1:+.1%}).")
    # The smallest of batches, so that the cost of each parameter stands out from the noise.
    small, large = added_time(30, _DISTILGPT2, 1, 16), added_time(10, _TEN_TIMES, 1, 16)
    print(f"With ten times the parameters, recording adds {large / small:.1f} times as much to a step.")


def watching(scratch: Path) -> None:
    python, out = subprocess.check_output([*TORCHREPRO, "python", "latest"], text=True).strip(), scratch / "out.json"
    train = ["env", *_STEADY_MEMORY, python, str(_SCRIPT), str(out), *map(str, (26, *_DISTILGPT2, 4, 128))]
    seconds(*TORCHREPRO, "diagnose", "--python", python, "--steps=100", "--", *train)
    taken = json.loads(out.read_text())["seconds"]
    added, plain = (
        statistics.median(a - b for a, b in zip(taken[2::2], taken[3::2], strict=True)),
        statistics.median(taken[3::2]),
    )
    print(f"Watching adds {added:.3f} s to a step of {plain:.3f} s ({added / plain:+.1%}).")
