"""Python imports this at the start of each process of a user's command, because its folder is first on PYTHONPATH."""

import os
import sys


def _enter() -> None:
    import importlib
    import importlib.util

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    package = importlib.util.spec_from_file_location("_torchrepro", os.path.join(here, "..", "__init__.py"))
    assert package is not None
    sys.modules[package.name] = importlib.util.module_from_spec(package)
    if sys.version_info[:2] >= (3, 7) and "TORCHREPRO_COMMAND" in os.environ:
        importlib.import_module("_torchrepro.in_command").enter(os.environ["TORCHREPRO_COMMAND"])
    # The user's own, or their distribution's, which this one hides.
    ours = sys.modules.pop(__name__)
    try:
        if importlib.util.find_spec(__name__):
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, ours)


_enter()
