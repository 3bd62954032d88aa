"""The script that the host starts. It loads this package without putting any folder of ours on the path."""

import importlib
import importlib.util
import os
import sys

NAME = "_torchrepro"


def main(role: str, descriptor: str, folder: str) -> None:
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder, *(entry for entry in sys.path if os.path.realpath(entry) != here)]
    # Libraries that parse the command line should find it empty.
    del sys.argv[1:]
    spec = importlib.util.spec_from_file_location(NAME, os.path.join(here, "__init__.py"))
    assert spec is not None
    sys.modules[NAME] = importlib.util.module_from_spec(spec)
    os.set_inheritable(int(descriptor), False)
    importlib.import_module(f"{NAME}.{role}").main(int(descriptor))


if __name__ == "__main__":
    main(*sys.argv[1:])
