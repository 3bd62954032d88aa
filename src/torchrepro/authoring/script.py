"""Lay out bundled code as one script, with the versions that it needs and what it shows."""

import json
import sys
import textwrap
from collections.abc import Sequence

from torchrepro.authoring.bundle import Bundle
from torchrepro.corpus.case_file import Expectation
from torchrepro.corpus.cases import AnyCell, libraries_of
from torchrepro.corpus.libraries import ALWAYS_INSTALLED, LIBRARIES, distribution_in_use, follows_torch
from torchrepro.corpus.outcomes import Kind
from torchrepro.environments.lock import Lock
from torchrepro.runner.target.supervisor import FAILED_CHECKS
from torchrepro.system.console import one_line
from torchrepro.system.outputs import signed

_FOOTER = """\
if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as _folder, open(os.path.join(_folder, "{failures}"), "w+") as _failures:
        os.chdir(_folder)
        tempfile.tempdir = os.environ["TMPDIR"] = _folder
        {function}()
        threading._shutdown()  # A check may still fail in a thread.
        _failure = _failures.read()
        if _failure or not passed_checks:
            raise SystemExit(_failure or "No check ran.")
    print("The result is correct.")
"""


def as_script(
    bundle: Bundle,
    function: str,
    lock: Lock,
    cell: AnyCell,
    story: Sequence[str | None],
    *,
    ranks: int,
    gpus: int = 0,
    what: str = "case",
) -> str:
    settings = {"OMP_NUM_THREADS": "1"} | ({} if gpus else {"CUDA_VISIBLE_DEVICES": ""})
    settings |= {"GLOO_SOCKET_IFNAME": "lo"} if ranks > 1 else {}
    standard, libraries = _imports(["import os", "import tempfile", "import threading", *bundle.imports])
    top = [
        _header(lock, cell, whole=lock.spec.name == cell.id.partition(":")[0]) + _docstring(story),
        standard,
        f"os.environ.update({', '.join(f'{name}={json.dumps(value)}' for name, value in settings.items())})",
        "\n".join(bundle.preamble),
        libraries,
    ]
    toys = [f"# Toy models and checks. The {what} itself is at the end.", *bundle.fixtures] if bundle.fixtures else []
    footer = _FOOTER.format(function=function, failures=FAILED_CHECKS)
    body = ["\n\n".join(filter(None, top)), "\n\n".join(toys), f"# The {what}.", *bundle.case, footer]
    return signed("\n\n\n".join(filter(None, body)))


def what_happens(expected: Expectation) -> str:
    words = {Kind.OK: "the result is correct", Kind.WRONG: f"nothing raises, and the check '{expected.wrong}' fails"}
    return f"With the versions above, {words.get(expected.kind, f'it {expected}')}. Run it with `uv run`."


def _header(lock: Lock, cell: AnyCell, *, whole: bool) -> str:
    """PEP 723. An environment of the case's own may hold pins from after its date, so it is spelt out whole."""
    used = libraries_of([cell])
    wanted = {ALWAYS_INSTALLED, *(distribution_in_use(name, lock.pins, lock.spec.named) for name in used)}
    wanted |= {name for library in LIBRARIES if library.name in used for name in library.undeclared}
    pins = [f'"{name}=={v}"' for name, v in lock.pins.items() if (whole and not follows_torch(name)) or name in wanted]
    listed = textwrap.wrap(f"dependencies = [{', '.join(pins)}]", 100, subsequent_indent="    ", break_on_hyphens=False)
    lines = ["/// script", f'requires-python = "=={lock.python}.*"', *listed]
    lines += [] if whole else ["[tool.uv]", f'exclude-newer = "{lock.spec.date}T23:59:59Z"']
    return "".join(f"# {line}\n" for line in [*lines, "///"])


def _docstring(paragraphs: Sequence[str | None]) -> str:
    text = "\n\n".join(
        textwrap.fill(one_line(each), 100, break_long_words=False, break_on_hyphens=False)
        for each in paragraphs
        if each
    )
    return '"""' + text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"') + '\n"""'


def _imports(lines: list[str]) -> tuple[str, str]:
    """Those of the standard library, and the others, with one line for each module."""
    merged: dict[str, list[str]] = {}
    for line in sorted(set(lines), key=lambda line: ("__future__" not in line, line.startswith("from"), line)):
        start, _, name = line.rpartition(" import ") if line.startswith("from") else (line, "", "")
        merged.setdefault(start, []).extend([name] * bool(name))
    whole = [f"{start} import {', '.join(names)}" if names else start for start, names in merged.items()]
    standard = [line for line in whole if line.split()[1].partition(".")[0] in sys.stdlib_module_names]
    return "\n".join(standard), "\n".join(line for line in whole if line not in standard)
