"""From a spec to an environment that is ready to run in."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from torchrepro.corpus.cases import AnyCell, Corpus, libraries_of
from torchrepro.corpus.libraries import follows_torch
from torchrepro.corpus.spec import Spec
from torchrepro.environments.cache.build import provide
from torchrepro.environments.cache.disk import announce_downloads
from torchrepro.environments.environment import Environment, inspect
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.errors import BadInput
from torchrepro.system.console import tell
from torchrepro.system.files import user_path
from torchrepro.system.subprocesses import require_runner


@contextlib.contextmanager
def open_environment(spec: Spec, corpus: Corpus, cells: Sequence[AnyCell] = ()) -> Iterator[Environment]:
    require_runner()
    if spec.interpreter:
        yield users_environment(spec.interpreter)
    elif not spec.arguments() and (active := _active_environment()):
        tell(f"Using the active environment, {active.executable}.")
        yield active
    else:
        if not spec.arguments():
            tell("No torch in the active environment: using 'latest'.")
            spec = replace(spec, name="latest", locked=True)
        lock = lock_for(spec, corpus, cells)
        announce_downloads([lock])
        with provide(lock) as environment:
            yield environment


def lock_for(spec: Spec, corpus: Corpus, cells: Sequence[AnyCell], more: Sequence[Requirement] = ()) -> Lock:
    """From ci/locks/, or else resolved now, with the libraries that the cells need, and `more` of the same date."""
    if spec.locked:
        matrix = MatrixFile(corpus)
        name, *others = matrix.select([spec.name], {cell.id.partition(":")[0] for cell in cells})
        if others:
            raise BadInput("--env own is for one case here. 'torchrepro matrix --env own' runs each in its own.")
        lock = matrix.lock(name)
    else:
        # Reading an index takes libraries that are slow to import.
        from torchrepro.environments.resolve.by_date import first_day_of, resolve_by_date

        first_day = first_day_of(spec.packages)  # This also refuses a misspelt name or version.
        date, asked = spec.date or first_day, " ".join(map(str, spec.packages))
        tell(f"Resolving {asked or 'the libraries'} with companions as of {date or 'today'}.")
        lock = resolve_by_date(
            replace(spec, packages=(*spec.packages, *more), date=date, libraries=libraries_of(cells))
        )
    if spec.cpu_torch and "torch" in lock.pins:
        return replace(lock.without(follows_torch), spec=replace(lock.spec, cpu_torch=True))
    return lock


def users_environment(python: str | None) -> Environment:
    """The one named, or else the active one. Never one of ours."""
    if python == "":
        raise BadInput("--python is empty. Is a shell variable unset?")
    if os.environ.get("PYTHONPATH"):
        tell("PYTHONPATH is ignored. To test a checkout, install it in editable mode.")
    if python:
        return inspect("custom", find_python(python))
    return _active_environment() or inspect("active", find_python(os.environ.get("VIRTUAL_ENV") or sys.executable))


def find_python(text: str) -> Path:
    """An interpreter by its path, by its name on PATH, or by its virtualenv's folder."""
    path = user_path(text) if "/" in text or os.sep in text or text.startswith("~") else Path(text)
    if path.is_dir():
        path = _python_of(path)
    return Path(shutil.which(path) or path).absolute()


def _python_of(prefix: Path) -> Path:
    """On Windows, a virtualenv and a conda environment each keep it in another place."""
    on_windows = (prefix / name for name in ("Scripts/python.exe", "python.exe"))
    return next(filter(Path.exists, on_windows), prefix / "bin" / "python")


def _active_environment() -> Environment | None:
    prefixes = [os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")]
    executables = [*(_python_of(Path(prefix)) for prefix in prefixes if prefix), Path(sys.executable)]
    found = (inspect("active", executable) for executable in executables if executable.exists())
    return next((environment for environment in found if "torch" in environment.packages), None)
