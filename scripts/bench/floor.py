"""Print the CPU time of the imports, and of each process's own functions. It counts neither forks nor sleep.

It runs in the environment under test, and has none of the runner in it.
"""

import contextlib
import gc
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module


def functions(module: str, name: str, subject: str = "", *laws: str) -> list[Callable[[], object]]:
    """A variant, or some laws on one subject."""
    if not laws:
        return [lambda: getattr(import_module(module), name)()]
    offered = {str(key): value for key, value in dict(getattr(import_module(module), name)()).items()}
    return [partial(import_module(law).law, offered[subject]) for law in laws]


modules, processes = json.load(sys.stdin)
gc.disable()
for each in modules:
    with contextlib.suppress(Exception):
        import_module(each)
gc.freeze()
gc.enable()
print("\ntime", time.process_time(), flush=True)
for process in processes:
    if os.fork() == 0:
        work, started = functions(*process), time.process_time()
        for function in work:
            os.chdir(tempfile.mkdtemp())
            with contextlib.suppress(BaseException):
                function()
        print("\ntime", time.process_time() - started + sum(os.times()[2:4]), flush=True)
        os._exit(0)
    os.wait()
