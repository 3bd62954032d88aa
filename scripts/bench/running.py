"""The speed of running cases. Each part warms the cache before it measures."""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import TORCHREPRO, copy_cases, seconds, usage

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.spec import Spec
from torchrepro.environments.choose import open_environment
from torchrepro.environments.environment import Environment
from torchrepro.results.files import read_run
from torchrepro.runner.preloads import Preloads
from torchrepro.runner.workspace import open_workspace

# None of the runner is in these two. The floor counts neither forks nor sleep.
FLOOR = """
import contextlib, gc, importlib, json, os, sys, time
modules, variants = json.load(sys.stdin)
gc.disable()
for name in modules:
    with contextlib.suppress(Exception):
        importlib.import_module(name)
gc.freeze()
gc.enable()
print("\\ntime", time.process_time(), flush=True)
for module, name in variants:
    if os.fork() == 0:
        started = time.process_time()
        with contextlib.suppress(BaseException):
            getattr(importlib.import_module(module), name)()
        print("\\ntime", time.process_time() - started + sum(os.times()[2:4]), flush=True)
        os._exit(0)
    os.wait()
"""
BARE = """
import contextlib, importlib, sys
for name in sys.argv[2:]:
    with contextlib.suppress(Exception):
        getattr(importlib.import_module(sys.argv[1]), name)()
"""


def corpus(folder: Path) -> None:
    run = [*TORCHREPRO, "run", "--env", "latest", "--json"]
    seconds(*run, folder / "warm")
    fork = seconds(*run, folder / "fork")
    results, cases = read_run(folder / "fork").results, Corpus().cases
    ended = [each for each in results if each.outcome in (Kind.OK, Kind.RAISES, Kind.WRONG)]
    with _latest() as (environment, python):
        modules = [module for case_id in cases for module in Preloads(environment, case_id).read()]
        variants = [(cases[each.case].module, each.variant) for each in ended]
        lines = python(FLOOR, stdin=json.dumps([modules, variants])).splitlines()
    imports, *work = (float(line[5:]) for line in lines if line.startswith("time "))
    floor = imports + sum(work) / len(os.sched_getaffinity(0))
    print(
        f"floor: imports {imports:.1f} s, and {sum(work):.1f} CPU s in {len(work)} variants, give {floor:.1f} s; "
        f"forked {fork:.1f} s: {fork / floor:.2f} times the floor",
        flush=True,
    )
    fresh = seconds(*run, folder / "fresh", "--isolation", "fresh")
    differ = [
        a.id for a, b in zip(results, read_run(folder / "fresh").results, strict=True) if a.observed != b.observed
    ]
    print(
        f"corpus: fresh {fresh:.0f} s: {fresh / fork:.1f} times the forked run; outcomes differ in: {differ or 'none'}"
    )


def loop(folder: Path) -> None:
    """The median of five, taken in turns, each after an edit."""
    shutil.copytree(Corpus().root / "cases", folder / "cases")
    with _latest() as (_environment, python):
        for case in map(Corpus(folder).find, ("unfreeze_after_forward", "checkpoint_before_lora")):
            ours, bare = [], []
            for _ in range(6):
                case.code_path.write_text(case.code_path.read_text() + "# An edit.\n")
                ours.append(seconds(*TORCHREPRO, "run", case.id, "--env", "latest", "--corpus", folder))
                started = time.monotonic()
                python(BARE, case.module, *case.variants)
                bare.append(time.monotonic() - started)
            a, b = statistics.median(ours[1:]), statistics.median(bare[1:])
            print(f"loop: {case.id} {a:.1f} s, a bare script {b:.1f} s: {a / b:.2f} times")


def matrix(folder: Path) -> None:
    seconds(*TORCHREPRO, "matrix", "--out", folder)
    used = usage(*TORCHREPRO, "matrix", "--out", folder)
    print(f"matrix: {used.seconds:.0f} s, cores {used.busy:.0%} busy, at most {used.memory / 2**30:.1f} GB")


def scale(folder: Path) -> None:
    measured = []
    for times in (1, 10):
        copies = copy_cases(folder / str(times), times * len(Corpus().cases))
        run: list[str | Path] = [*TORCHREPRO, "run", "--env", "2020-10", "--corpus", folder / str(times)]
        seconds(*run, *list(copies)[: len(Corpus().cases)])
        measured.append(used := usage(*run))
        print(f"scale: {len(copies)} cases {used.seconds:.1f} s, server {used.server / 2**20:.0f} MB")
    print(f"scale: {measured[1].seconds / measured[0].seconds:.1f} times as long")


@contextlib.contextmanager
def _latest() -> Iterator[tuple[Environment, Callable[..., str]]]:
    def python(code: str, *arguments: str, stdin: str = "") -> str:
        variables = workspace.variables(gpus=False) | {"PYTHONPATH": str(workspace.code)}
        command = [str(environment.executable), "-c", code, *arguments]
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, check=True, cwd=workspace.folder, env=variables
        ).stdout

    with (
        open_environment(Spec(name="latest", locked=True), Corpus()) as environment,
        open_workspace(Corpus(), environment) as workspace,
    ):
        yield environment, python
