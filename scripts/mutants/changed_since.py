"""Measure --changed-since on a copy of peft: how much time it saves, and whether it leaves out a cell that fails."""

import ast
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer
from mutations import mutated_text
from workers import copy_of

from torchrepro.corpus.cases import Cell, Corpus
from torchrepro.corpus.laws import LawCell, Laws
from torchrepro.corpus.verdicts import Verdict
from torchrepro.environments.arguments import read_spec
from torchrepro.environments.choose import open_environment
from torchrepro.environments.environment import inspect
from torchrepro.matrix.changes import changes_since, read_trace
from torchrepro.results.files import read_run, with_its_listing
from torchrepro.results.runs import Result, tally
from torchrepro.runner.settings import Settings
from torchrepro.runner.workspace import open_workspace

_FUNCTIONS = ("forward", "merge", "unmerge", "get_delta_weight")


def main(seed: int = 1, count: int = 30, whole: bool = True) -> None:
    """Each mutant is in another tuner, so that one run can hold them all. --no-whole skips the untraced run."""
    laws, generator = Laws(corpus := Corpus()), random.Random(seed)
    with open_environment(read_spec("latest"), corpus) as latest, tempfile.TemporaryDirectory() as name:
        venv, trace = Path(name, "venv"), Path(name, "trace.json")
        tuners = copy_of(latest, venv, ["peft"]) / "peft" / "tuners"
        # LoRA is the base of many others, and its bugs would hide theirs.
        layers = [path for path in sorted(tuners.glob("*/layer.py")) if path.parent.name != "lora"]
        texts = ((path, mutated_text(path, _FUNCTIONS, generator)) for path in generator.sample(layers, len(layers)))
        mutants = dict([(path, text) for path, text in texts if text][:count])
        originals = {path: path.read_text() for path in tuners.glob("*/layer.py")}
        _run("traced", venv, "--trace", trace)
        if whole:
            _run("whole", venv)
        for path in (tuners / "ia3" / "layer.py", tuners / "lora" / "layer.py"):
            path.write_text(_with_a_harmless_edit(originals[path]))
            _run(f"after an edit to each forward of {path.parent.name}", venv, "--changed-since", trace)
            path.write_text(originals[path])
        for path, text in mutants.items():
            path.write_text(text)
        results = _run("all the cells of peft, with every mutant", venv, "--library", "peft")
        failing = {each.id: _cell(laws, each) for each in results if each.verdict == Verdict.CHANGED}
        for path in mutants:
            path.write_text(originals[path])
        earlier, reached = read_trace(trace), dict[Path, set[str]]()
        with open_workspace(corpus, inspect("custom", venv / "bin" / "python")) as workspace:
            for path, text in mutants.items():
                path.write_text(text)
                changes = changes_since(earlier, workspace, Settings())
                reached[path] = {name for name, cell in failing.items() if changes.can_reach(cell)}
                path.write_text(originals[path])
    # A cell that always runs says nothing for any one mutant.
    always, selected = set.intersection(*reached.values()), set[str]().union(*reached.values())
    for path, cells in reached.items():
        print(f"{path.parent.name}: {len(cells - always)} failing cells, such as {min(cells - always, default='none')}")
    caught = sum(bool(cells - always) for cells in reached.values())
    print(f"{caught} of {len(mutants)} mutants are caught, by {len(failing)} cells, of which {len(always)} always run.")
    print(f"Failing, and left out: {', '.join(sorted(failing.keys() - selected)) or 'none'}.")
    raise typer.Exit(bool(failing.keys() - selected) or not caught)


def _run(label: str, venv: Path, *options: str | Path) -> list[Result]:
    everything, file, started = [*Corpus().case_ids, "*"], venv.with_name("results.json"), time.monotonic()
    command = [sys.executable, "-m", "torchrepro", "run", *everything, "--python", str(venv), "--json", str(file)]
    file.unlink(missing_ok=True)
    subprocess.run([*command, *options], stdout=subprocess.DEVNULL)
    results = read_run(file).results
    print(f"{label}: {time.monotonic() - started:.0f} s; {tally(results)}", flush=True)
    return results


def _with_a_harmless_edit(text: str) -> str:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == "forward":
            node.body.insert(bool(ast.get_docstring(node)), ast.parse("edited = True").body[0])
    return ast.unparse(tree)


def _cell(laws: Laws, result: Result) -> Cell | LawCell:
    cell = laws.find_cell(result.id)
    return with_its_listing(laws.corpus, cell) if cell else laws.corpus.find_cell(result.id)


if __name__ == "__main__":
    typer.run(main)
