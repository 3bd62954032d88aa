"""One side of an upgrade, in any of the ways in which people can name it."""

import io
import os
import re
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from torchrepro.corpus.cases import Corpus
from torchrepro.environments.choose import find_python
from torchrepro.environments.environment import Environment, inspect
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.environments.resolve.pin_files import PinFile, read_pin_file
from torchrepro.errors import BadInput, suggest
from torchrepro.system.files import user_path
from torchrepro.system.tempdirs import scratch_folder


@dataclass(frozen=True)
class Side:
    typed: str
    file: PinFile
    """Its versions, whatever they were read from."""
    lock: Lock | None = None
    """Of a named environment."""
    environment: Environment | None = None
    """The user's own."""

    @property
    def name(self) -> str:
        return str(self.file.path)


def read_side(option: str, typed: str, corpus: Corpus, python: str | None = None) -> Side:
    """`python` is the one to build a file of pins for."""
    if not typed:
        raise BadInput(f"{option} is empty. Is a shell variable unset?")
    matrix, path = MatrixFile(corpus), user_path(typed)
    if not path.is_file() and typed.lower() in map(str.lower, matrix.entries):
        lock = matrix.lock(matrix.select([typed])[0])
        return Side(typed, pins_of(lock.spec.name, lock.python, lock.pins), lock=lock)
    if path.is_dir() or _is_program(path) or (not path.exists() and typed.startswith("python") and shutil.which(typed)):
        environment = inspect(typed, find_python(typed))
        return Side(typed, pins_of(typed, environment.python, environment.packages), environment=environment)
    if path.exists():
        return Side(typed, read_pin_file(Path(typed) if not typed.startswith("~") else path, python))
    if ":" in typed:
        return Side(typed, _committed(option, typed, python))
    raise BadInput(f"{option}: there is no file, folder or environment {typed!r}. {suggest(typed, matrix.entries)}")


def pins_of(name: str, python: str, packages: dict[str, str]) -> PinFile:
    file = PinFile(Path(name), ".".join(python.split(".")[:2]))
    for package, version in packages.items():
        try:
            file.pins[package] = Version(Version(version).public)
        except InvalidVersion:
            file.unpinned.add(package)
    return file


def _is_program(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(rb"\x7fELF|#!|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe|MZ\x90", file.read(4)))


def _committed(option: str, typed: str, python: str | None) -> PinFile:
    """REVISION:PATH, as git spells it, with the files of requirements that it may include."""
    revision, _, name = typed.rpartition(":")
    top = _git(option, typed, ".", "rev-parse", "--show-toplevel").decode().strip()
    prefix = _git(option, typed, ".", "rev-parse", "--show-prefix").decode().strip() if name.startswith(".") else ""
    inside = (Path(top, prefix) / name).resolve()
    if revision.startswith("-") or not inside.is_relative_to(Path(top).resolve()):
        raise BadInput(f"{option}: {typed!r} is not REVISION:PATH with a path in this repository.")
    relative = inside.relative_to(Path(top).resolve()).as_posix()
    listing = _git(option, typed, top, "ls-tree", "-r", "-z", "--name-only", revision).decode(errors="replace")
    names = [each for each in listing.split("\0") if each == relative or re.search(r"(req|constr).*\.(txt|in)$", each)]
    names += [
        each for each in listing.split("\0") if each.endswith(".txt") and Path(each).parent == Path(relative).parent
    ]
    if relative not in names:
        raise BadInput(f"{option}: {revision} has no file {relative}.")
    archive = _git(option, typed, top, "--literal-pathspecs", "archive", revision, "--", *dict.fromkeys(names))
    with scratch_folder() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in (member for member in files if member.isfile()):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes((files.extractfile(member) or io.BytesIO()).read())
        try:
            file = read_pin_file(folder / relative, python)
        except BadInput as error:
            raise BadInput(str(error).replace(f"{folder}{os.sep}", f"{revision}:")) from None
    file.path = Path(typed)
    return file


def _git(option: str, typed: str, folder: str, *arguments: str) -> bytes:
    answer = subprocess.run(["git", "-C", folder, *arguments], capture_output=True)
    if answer.returncode:
        cause = answer.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise BadInput(f"{option}: {typed!r} is no file, and git cannot read it as REVISION:PATH: {cause}")
    return answer.stdout
