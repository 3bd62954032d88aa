"""Run a user's own script in a fresh interpreter, under the same watch as a variant."""

import os
import sys
from pathlib import Path

from torchrepro.corpus.outcomes import Outcome
from torchrepro.runner.preloads import SHARED
from torchrepro.runner.settings import Limits
from torchrepro.runner.supervision import outcome_of, supervise
from torchrepro.runner.workspace import Workspace


def run_script(
    workspace: Workspace, path: Path, text: str, limits: Limits, *, in_turn: bool = False
) -> tuple[Outcome, list[list[str]]]:
    """Its outcome, and each file that it opened, with the state of the file then, or `written`.

    With `in_turn`, it waits for the workspace's turn before it runs any code of the user's.
    """
    # A script may need the user's tokens, proxies and GPUs, but PYTHONPATH could hide the library under test.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    # The python, torchrun or accelerate that it starts must be those under test.
    programs = workspace.environment.executable.parent
    variables |= {"PATH": os.pathsep.join([str(programs), *os.get_exec_path()]), "VIRTUAL_ENV": str(programs.parent)}
    variables |= {"PYTHONHASHSEED": "0", "TMPDIR": str(workspace.folder)}
    request = {"script": str(path), "text": text, "folder": os.getcwd(), "quick_start": True}
    if in_turn:
        own = [each.name.partition(".")[0] for each in path.resolve().parent.glob("*")]
        request |= {"turn": str(workspace.turn), "out_of_turn": [*sys.stdlib_module_names, *SHARED], "own_modules": own}
    reply = supervise(workspace, request, limits, variables)
    return outcome_of(reply, workspace), reply.get("opened", [])
