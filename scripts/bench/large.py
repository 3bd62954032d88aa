"""Runs that are divided into shards, and runs of very many cells."""

import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from measuring import TORCHREPRO, seconds

from torchrepro.corpus.cases import Corpus
from torchrepro.results.files import read_law_record, read_run

_LAWS = 20
_LAW = """\
from fixtures.evidence import check

@check
def check_double(value):
    return None if value == 6 else "not six"

def law(subject):
    check_double(subject(3))
"""
_SUBJECTS = """\
from fixtures.subjects import subjects

@subjects()
def doubler():
    return {{f"way{{number}}": lambda x: 2 * x for number in range({count})}}
"""


def shards(folder: Path) -> None:
    """One after another, each with all the cores. The records say which cells the whole has."""
    matrix = [*TORCHREPRO, "matrix", "--env", "latest", "--out", str(folder), "--shard"]
    taken = [seconds(*matrix, f"{index}/3") for index in (1, 2, 3)]
    given = Counter(result.id for path in folder.rglob("*.json") for result in read_run(path).results)
    laws = read_law_record(Corpus(), "latest")
    whole = Counter([*(cell.id for cell in Corpus().select()), *(each.id for each in (laws.results if laws else ()))])
    print(
        f"shards: {', '.join(f'{each:.0f}' for each in taken)} s, the slowest {max(taken) / mean(taken):.2f} times the "
        f"mean; {given.total()} cells, {(whole - given).total()} missing and {(given - whole).total()} too many"
    )


def cells(folder: Path) -> None:
    """Made-up laws that need no torch, so that all the time is ours."""
    for count in (5_000, 50_000):
        corpus = folder / str(count)
        files = {"subjects/doublers.py": _SUBJECTS.format(count=count // _LAWS)}
        for number in range(_LAWS):
            files[f"toys/doubles{number}.py"] = _LAW
            files[f"toys/doubles{number}.toml"] = 'title = "T"\nsubjects = ["doubler"]\nexample = "doubler-way0"\n'
        for name, text in files.items():
            (corpus / "laws" / name).parent.mkdir(parents=True, exist_ok=True)
            (corpus / "laws" / name).write_text(text)
        results, site = corpus / "run.json", corpus / "site"
        commands: list[list[str | Path]] = [
            ["laws", "--python", sys.executable, "--json", results, "--junit", corpus / "run.xml"],
            ["report", results, "--out", site],
            ["diff", results, results],
        ]
        used = [f"{words[0]} {_time_and_memory(*words, '--corpus', corpus)}" for words in commands]
        largest = max(path.stat().st_size for path in site.rglob("*.*")) / 2**20
        print(f"cells: {len(read_run(results).results)}: {'; '.join(used)}; the largest page has {largest:.1f} MB")


def _time_and_memory(*arguments: str | Path) -> str:
    started = time.monotonic()
    with subprocess.Popen([*TORCHREPRO, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as host:
        _, status, usage = os.wait4(host.pid, 0)
    if status:
        sys.exit(f"{arguments} ended with the status {status}.")
    return f"{time.monotonic() - started:.1f} s in {usage.ru_maxrss / 2**10:.0f} MB"
