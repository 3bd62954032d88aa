"""The GPUs that an environment's torch can use."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

_ASK = """
import json, torch
count = torch.cuda.device_count() if torch.cuda.is_available() else 0
print(json.dumps([torch.cuda.get_device_name(index) for index in range(count)]))
"""


def may_have_gpus() -> bool:
    """Whether there is any sign of a driver. Asking torch takes seconds."""
    return bool(shutil.which("nvidia-smi")) or os.path.exists("/dev/nvidiactl")


@cache
def find_gpus(executable: Path) -> tuple[str, ...] | None:
    """Their names, or None if torch failed to say."""
    if not may_have_gpus():
        return ()
    answer = subprocess.run([executable, "-E", "-c", _ASK], capture_output=True, text=True, cwd="/")
    try:
        return tuple(json.loads(answer.stdout.splitlines()[-1]))
    except (ValueError, IndexError):
        return None
