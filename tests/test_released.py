"""What a released commit offered, and what users stored with it, still works."""

import ast
import json
import shutil
import subprocess
import sys

import pytest

from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.results.files import read_run

RELEASED = {1: "5f0bf9d934e42d42f0c045bcd7f2c4976a307ec2"}
"""One commit for each format."""
OPTIONS = """
import json, typer.main, torchrepro.cli
commands = typer.main.get_command(torchrepro.cli.app).commands
print(json.dumps([[name, word] for name, c in commands.items() for p in c.params for word in p.opts if word[0] == "-"]))
"""


@pytest.fixture(scope="module", params=RELEASED.values())
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "-C", BUILT_IN, "archive", request.param], capture_output=True)
    if archive.returncode:
        pytest.skip("needs a clone with its whole history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def keys_of(value, path=""):
    """Every path of keys in a JSON document."""
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path, *(key for name, each in items for key in keys_of(each, f"{path}.{name}"))}


def test_every_command_and_option(released):
    def options(source):
        return set(map(tuple, json.loads(subprocess.check_output([sys.executable, "-c", OPTIONS], cwd=source))))

    then, now = options(released / "src"), options(BUILT_IN / "src")
    assert then < now


def test_every_id(released):
    then = {cell.id for cell in Corpus(released).select()}
    assert len(then) == 366
    assert then <= {cell.id for cell in Corpus().select()}


def test_every_function_and_class_of_the_fixtures(released):
    def offered(folder, module):
        """Each public name, with the parameters of a function."""
        found = {}
        for node in ast.parse((folder / "fixtures" / f"{module}.py").read_text()).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("fixtures.") and folder == BUILT_IN:
                there = offered(folder, node.module.removeprefix("fixtures."))
                found |= {alias.name: there[alias.name] for alias in node.names if alias.name in there}
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                found[node.name] = [arg.arg for arg in node.args.args] if hasattr(node, "args") else []
            elif isinstance(node, ast.Assign):
                found |= {target.id: [] for target in node.targets if isinstance(target, ast.Name)}
        return {name: parameters for name, parameters in found.items() if name[0] != "_"}

    for path in (released / "fixtures").glob("*.py"):
        then, now = offered(released, path.stem), offered(BUILT_IN, path.stem)
        assert {name: now[name][: len(parameters)] for name, parameters in then.items()} == then


def test_every_results_file_opens_whole(released, scratch):
    paths = list((released / "ci/results").rglob("*.json"))
    assert len(paths) == 23
    for path in paths:
        assert json.loads(read_run(path).to_json()) == json.loads(path.read_text())
    assert scratch.cli("report", released / "ci/results", "--corpus", released, corpus=False).returncode == 0


def test_its_files_are_known_as_ours_and_their_keys_are_still_written(released, scratch):
    scratch.simple_case()
    commands = [
        ["list", "--json", "list.json"],
        ["diagnose", "ZeroDivisionError: by zero", "--json", "diagnose.json"],
        ["run", "--python", sys.executable, "--json", "run.json", "--junit", "run.xml"],
        ["report", "run.json"],
    ]
    written = []
    for source in (released / "src", BUILT_IN / "src"):
        for command in commands:
            done = scratch.cli(*command, PYTHONPATH=str(source))
            assert done.returncode == 0, done.text
        written.append(
            {(p.name, key) for p in scratch.root.glob("*.json") for key in keys_of(json.loads(p.read_text()))}
        )
    assert written[0] < written[1]


@pytest.mark.torch
@pytest.mark.parametrize("folders", [["cases"], ["cases", "fixtures", "ci"]], ids=["our fixtures", "its fixtures"])
def test_its_corpus_gives_the_outcomes_that_it_recorded(released, scratch, folders):
    scratch.use_real_cache()
    for folder in folders:
        shutil.copytree(released / folder, scratch.root / folder)
    done = scratch.run(where=("--env", "2020-10"))
    assert done.document == json.loads((released / "ci/results/2020-10.json").read_text())
