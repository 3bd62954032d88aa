"""A script's outcome is ok exactly where Python's own exit code is 0."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from torchrepro.environments.environment import inspect
from torchrepro.runner.scripts import run_script
from torchrepro.runner.settings import Limits
from torchrepro.runner.workspace import empty_workspace


@pytest.fixture
def workspace():
    with empty_workspace(inspect("ours", Path(sys.executable))) as workspace:
        yield workspace


@pytest.mark.parametrize(
    "text",
    [
        "class E(Exception):\n    def __str__(self): return 404\nraise E",
        "import os; os.closerange(3, 999); 1 / 0",
        "import os, time\nif os.fork(): 1 / 0\ntime.sleep(0.1)",
        "import os\nif os.fork() == 0: 1 / 0\nos.wait()",
        "import os\nif os.fork(): assert os.wait()[1] == 0\nelse: 1 / 0",
        "import sys; sys.stdout.close()",
        "raise SystemExit(0.0)",
        "raise SystemExit(256)",
        "import os; os._exit(0)",
        "",
        "import os; import os.missing",
        "def (",
        "'doc'\nfrom __future__ import annotations\nx: Later = 1\nassert __doc__ == 'doc' and __annotations__",
        "import sys\n\nassert sys._getframe().f_lineno == 3",
    ],
)
def test_as_python_would(tmp_path, workspace, text):
    (path := tmp_path / "script.py").write_text(text)
    workspace.turn.touch()
    outcome, _ = run_script(workspace, path, text, Limits(), in_turn=True)
    assert outcome.kind == ("raises" if subprocess.run([sys.executable, path]).returncode else "ok")


@pytest.mark.parametrize("ending", ["", "1 / 0"])
def test_garbage_is_collected_except_while_a_library_imports(tmp_path, workspace, ending):
    """`peft` here is a module of the script's own, which has a library's name."""
    (tmp_path / "peft.py").write_text(
        "import gc, sys, warnings\nwarnings.warn('old', stacklevel=2)\n"
        f"sys.during = gc.isenabled()\nmany = [[] for _ in range(20_000)]\n{ending}"
    )
    (tmp_path / "mine.py").write_text("import gc\nassert gc.isenabled()")
    text = """
import contextlib, gc, sys, warnings, weakref
class Cycle: pass
garbage = Cycle()
garbage.self, seen = garbage, weakref.ref(garbage)
del garbage
with contextlib.suppress(ZeroDivisionError), warnings.catch_warnings(record=True) as caught:
    import peft
import mine
assert (sys.during, gc.isenabled(), seen(), caught[0].filename) == (False, True, None, __file__)
"""
    (path := tmp_path / "script.py").write_text(text)
    outcome, _ = run_script(workspace, path, text, Limits())
    assert outcome.kind == "ok", outcome.detail


@pytest.mark.parametrize(
    "first", ["import mine", "import os, mine", "import colorsys", "import cProfile", "from trl import *"]
)
def test_none_of_the_users_code_runs_out_of_turn_and_waiting_is_no_hang(tmp_path, workspace, first):
    """Even where a module of theirs has the name of a library, or cProfile imports it."""
    for name in ("mine", "colorsys", "profile", "trl"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nrun = runctx = lambda: None")
    (path := tmp_path / "script.py").write_text(text := f"import time\n{first}\ntime.sleep(600)")
    with ThreadPoolExecutor() as thread:
        run = thread.submit(run_script, workspace, path, text, Limits(idle=0.4), in_turn=True)
        time.sleep(1.2)
        before = run.done(), (tmp_path / "ran").exists()
        workspace.turn.touch()
    assert (before, run.result()[0].kind, (tmp_path / "ran").exists()) == ((False, False), "hangs", True)
