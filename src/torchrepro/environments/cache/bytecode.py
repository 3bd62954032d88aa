"""Give an environment the bytecode that earlier ones compiled. Without it, the first import takes twice as long.

Only where both link to the very same source file: two commits may share a version number. From 0.14, uv also links two
releases to one file where it has not changed.
"""

import contextlib
import os
import time
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from torchrepro.environments.cache.contents import cached_environments
from torchrepro.environments.environment import Environment
from torchrepro.environments.lock import Lock
from torchrepro.system.subprocesses import run_program

_HAS_RUN = "torchrepro.has-run"
_TO_COMPILE = "torchrepro.to-compile"
_MOST_OTHER_RELEASES = 3
_STARTED = time.time()


def share_bytecode(lock: Lock, folder: Path, *, early: bool = False) -> None:
    """Just before its first run, since it may have been built while the others were still compiling.

    A run that starts `early` gets what there is by then, and has to ask again in its turn.
    """
    if (folder / _HAS_RUN).exists():
        return
    site, tag = f"lib/python{lock.python}/site-packages", f".cpython-{lock.python.replace('.', '')}.pyc"
    others = [
        each for each in cached_environments() if each.python == lock.python and (each.folder / _HAS_RUN).exists()
    ]
    changed: dict[str, float] = {}
    for distribution in distributions(path=[str(folder / site)]):
        name = canonicalize_name(distribution.name)
        having = [each for each in others if name in each.packages]
        same = [each for each in having if each.packages[name] == lock.pins.get(name)]
        files = (line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines())
        packages = {file.rpartition("/")[0] for file in files if file.endswith(".py")}
        for donor in (f"{each.folder}/{site}" for each in same[:1] or having[:_MOST_OTHER_RELEASES]):
            for package in packages:
                changed |= _link_compiled(f"{donor}/{package}", f"{folder}/{site}/{package}", tag)
    if not early:
        with contextlib.suppress(OSError):  # A full disk costs speed here, and no result.
            (folder / _HAS_RUN).touch()
            # The last to be imported come first, so that the run and the compiler meet in the middle.
            latest_first = sorted(changed, key=changed.__getitem__, reverse=True)
            (folder / _TO_COMPILE).write_bytes(os.fsencode("\n".join(latest_first)))


def compile_changed(environment: Environment) -> None:
    """Beside its first run: the files that this command has had to compile elsewhere, and that differ here."""
    with contextlib.suppress(OSError):
        if (listing := environment.folder / _TO_COMPILE).stat().st_size:
            run_program([environment.executable, "-I", "-S", "-m", "compileall", "-qq", "-i", listing])
        listing.unlink()


def _link_compiled(theirs: str, ours: str, tag: str) -> dict[str, float]:
    """Returns the sources that differ, each with the time at which this command compiled its counterpart."""
    changed = {}
    with contextlib.suppress(OSError):
        compiled = [name for name in os.listdir(f"{theirs}/__pycache__") if name.endswith(tag)]
        os.makedirs(f"{ours}/__pycache__", exist_ok=True)
        for name in compiled:
            source = f"{name.removesuffix(tag)}.py"
            with contextlib.suppress(OSError):
                if os.path.samefile(f"{theirs}/{source}", f"{ours}/{source}"):
                    os.link(f"{theirs}/__pycache__/{name}", f"{ours}/__pycache__/{name}")
                elif (when := os.stat(f"{theirs}/__pycache__/{name}").st_mtime) > _STARTED:
                    changed[f"{ours}/{source}"] = when
    return changed
