"""Run a user's command, with its output in a file, and say how it ended."""

from __future__ import annotations

import os
import subprocess
import time

from . import protocol, script, watch

_LOOK_EVERY = 0.05


def attempt(request: protocol.Message) -> protocol.Message:
    with open(request["log"], "ab") as log:
        try:
            process = subprocess.Popen(
                request["command"], cwd=request["folder"], env=request["variables"], stdout=log, stderr=log
            )
        except OSError as error:
            return {"kind": "error", "message": f"{request['command'][0]} cannot be run: {error.strerror}"}
    while process.poll() is None:
        if os.path.exists(request["stop_file"]):
            return script.of_exit(0)  # The supervisor ends what is still running.
        time.sleep(_LOOK_EVERY)
    if process.returncode < 0:
        return {"kind": "crashes", **watch.describe_exit(-process.returncode)}
    return script.of_exit(process.returncode)
