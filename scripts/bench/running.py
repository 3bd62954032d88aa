"""The speed of running cases. Each part warms the cache before it measures."""

import contextlib
import json
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import TORCHREPRO, copy_cases, seconds, usage

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.laws import LawCell, Laws
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.spec import Spec
from torchrepro.corpus.versions import unmet
from torchrepro.environments.choose import open_environment
from torchrepro.environments.environment import Environment
from torchrepro.results.files import read_run
from torchrepro.runner.preloads import Preloads
from torchrepro.runner.workspace import open_workspace
from torchrepro.system.subprocesses import cores

_ENDED = (Kind.OK, Kind.RAISES, Kind.WRONG)
_ONE_IN = 20

# None of the runner is in this.
BARE = """
import contextlib, importlib, sys
for name in sys.argv[2:]:
    with contextlib.suppress(Exception):
        getattr(importlib.import_module(sys.argv[1]), name)()
"""


def corpus(folder: Path) -> None:
    """A fresh interpreter for every variant would take most of an hour, so a sample stands for them.

    A machine's speed drifts, so the run is timed both before and after the floor.
    """
    run = [*TORCHREPRO, "run", "--env", "latest", "--json"]
    seconds(*run, folder / "warm")
    before = seconds(*run, folder / "fork")
    results, cases = read_run(folder / "fork").results, Corpus().cases
    ended = [each for each in results if each.outcome in _ENDED]
    floor = _floor("cases", list(cases), [[cases[each.case].module, each.variant] for each in ended])
    after = seconds(*run, folder / "fork")
    fork = (before + after) / 2
    print(f"cases: the run takes {before:.1f} s, and then {after:.1f} s: {fork / floor:.2f} times the floor")
    ran = [each for each in results if each.outcome != Kind.SKIPPED]
    sample = random.Random(0).sample(ran, len(ran) // _ONE_IN)
    fresh = seconds(*run, folder / "fresh", "--isolation", "fresh", *(each.id for each in sample))
    again = {each.id: each.observed for each in read_run(folder / "fresh").results}
    whole = fresh * len(ran) / len(sample)
    print(
        f"corpus: {len(sample)} of {len(ran)} variants take {fresh:.0f} s fresh, and so all {whole:.0f} s: "
        f"{whole / fork:.1f} times the forked run, and {whole / floor:.1f} times the floor; "
        f"outcomes differ in: {[each.id for each in sample if each.observed != again[each.id]] or 'none'}"
    )


def laws(folder: Path) -> None:
    run = [*TORCHREPRO, "laws", "--env", "latest", "--json", str(folder / "json")]
    seconds(*run)
    taken = seconds(*run)
    result, known = read_run(folder / "json"), Laws(Corpus())
    listings = {name: each for each in known.listings for name in (result.subjects or {}).get(each.id, ())}
    processes: dict[str, list[str]] = {}
    for each in (each for each in result.results if each.variant in listings):
        cell = LawCell(known[each.case], each.variant, (listing := listings[each.variant],))
        if each.outcome in (*_ENDED, Kind.SKIPPED) and not unmet(cell.needs, result.environment.versions):
            processes.setdefault(cell.process, [listing.module, listing.kind, cell.name]).append(cell.law.module)
    floor = _floor("laws", [each.id for each in known.listings], list(processes.values()))
    print(f"laws: the run takes {taken:.1f} s: {taken / floor:.2f} times the floor")


def _floor(what: str, ids: list[str], processes: list[list[str]]) -> float:
    with _latest() as (environment, python):
        modules = [module for each in ids for module in Preloads(environment, each).read()]
        script = Path(__file__).with_name("floor.py").read_text()
        lines = python(script, stdin=json.dumps([modules, processes])).splitlines()
    imports, *work = (float(line[5:]) for line in lines if line.startswith("time "))
    floor = imports + sum(work) / cores()
    print(f"{what}: imports {imports:.1f} s and {sum(work):.1f} CPU s in {len(work)} processes give {floor:.1f} s")
    return floor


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
