"""Write where the user asks, but never over a file that torchrepro did not write."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from torchrepro.errors import BadInput
from torchrepro.system.files import SIZE_LIMIT, write_text

_SIGNATURE = "Written by torchrepro, which replaces this file only while it is unedited: "
HTML_COMMENT = "<!-- {} -->"
# How each file that any release has written begins. Add to these, and remove none.
_OURS = [
    r'\{\s*"schema": ?\d+,\s*"(environment|cases|target|matches|recorded|differences|breaks|seconds)":',
    r'\{"schemaVersion": 1, "label": "torchrepro"',
    r'\{\n "\$defs".*"title": "(Run|CaseFile)",\n "type": "object"\n\}\n\Z',
    r'<\?xml [^>]*>\n<testsuites>\n  <testsuite [^>]*>\n    <properties>\n      <property name="python"',
    r'<!doctype html>\n<html lang="en">\n.{0,400}<title>(torchrepro: [^<]*|[^<]*: torchrepro)</title>',
    r":root \{\n  --page: #fff; --panel: #f6f7f9;",
    r"// Filter the grid, and keep the filters in the address",
    r"// torchrepro's dashboard: ",
    r"## torchrepro\n\n\| environment \|",
    r"## `(nightly|main)-[\d-]+` against `",
    r"### .*\nTo repeat it with torchrepro:\n\n`+\ntorchrepro bisect [^\n]*\n`+\n\Z",
    r"# Live defects\n\n`torchrepro report` writes this page",
    r"# Python 3\.\d+ on \d{4}-\d\d-\d\d: ",
]


def signed(text: str, comment: str = "# {}") -> str:
    """People edit the scripts and the bisect reports that we write, so those end in a checksum."""
    return f"{text}{comment.format(_SIGNATURE + hashlib.sha256(text.encode()).hexdigest()[:12])}\n"


def is_ours(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        text = file.read(SIZE_LIMIT)
    body = "".join(text.splitlines(keepends=True)[:-1])
    is_unedited = text in (signed(body), signed(body, HTML_COMMENT))
    return is_unedited or any(re.match(start, text, re.DOTALL) for start in _OURS)


def require_output(path: Path) -> None:
    """Refuse an output file now, not after the run whose results it was to hold."""
    if path.is_dir():
        raise BadInput(f"{path}: is a folder. Name a file.")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest != path and not nearest.is_dir():
        raise BadInput(f"{path}: cannot be written: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise BadInput(f"{path}: cannot be written: no permission for {nearest}.")
    is_stream = path.absolute().is_relative_to("/dev/fd") or str(path) in ("/dev/stdout", "/dev/stderr")
    if not is_stream and path.is_file() and path.stat().st_size and not is_ours(path):
        raise BadInput(f"{path}: is not a file as torchrepro wrote it, so it stays. Name another place, or remove it.")


def write_output_file(path: Path, text: str) -> None:
    require_output(path)
    write_text(path, text)


def check_outputs(*files: str | None, inputs: Iterable[str | Path | None] = ()) -> None:
    if files.count("-") > 1:
        raise BadInput("Only one output can go to standard output. Name a file for the other.")
    taken = {os.path.realpath(path) for path in inputs if path and os.path.isfile(path)}
    for file in files:
        if file and file != "-":
            require_output(Path(file))
            if os.path.realpath(file) in taken and not Path(file).is_char_device():
                raise BadInput(f"{file}: this command also uses that file for something else. Name another.")
            taken.add(os.path.realpath(file))


def write_output(file: str | None, text: str) -> None:
    if file == "-":
        sys.stdout.buffer.write(text.encode())  # As in a file, whatever the locale.
    elif file:
        write_output_file(Path(file), text)
