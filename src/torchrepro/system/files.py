"""Read files as people really save them, and write files that are never seen half done."""

import os
import uuid
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from torchrepro.errors import BadInput, CouldNotRun

SIZE_LIMIT = 16 * 2**20

# Left to choose among all encodings, the library takes some of these for others.
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def user_path(typed: str | Path) -> Path:
    """Path.expanduser raises for `~name` where there is no such user. A shell leaves it as it is."""
    return Path(os.path.expanduser(typed)).absolute()


def decode(data: bytes) -> CharsetMatch | None:
    return from_bytes(data, cp_isolation=_UNICODE, preemptive_behaviour=False, steps=1, chunk_size=128).best()


def read_text(path: Path, limit: int = SIZE_LIMIT) -> str:
    """The file's text with plain newlines, whatever its byte order mark and line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise BadInput(f"{path}: is larger than the limit of {limit // 2**20} MiB.")
    text = decode(data)
    if text is None:
        raise BadInput(f"{path}: is neither UTF-8 nor UTF-16 text. Save the file as UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    """Replace the file in one step, so that a reader or a crash finds the old content or the new."""
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):  # /dev/stdout, a pipe: not ours to replace
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
        try:
            draft.write_bytes(data)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CouldNotRun(f"{path}: cannot be written: {error.strerror}.") from None
