"""A variant as a script of its own."""

import ast
import re
import shutil
import statistics
import subprocess
import sys
import tomllib

import pytest

from torchrepro.authoring.bundle import Bundler
from torchrepro.authoring.export import export
from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.environments.lock import NEWER

CORPUS = Corpus()


@pytest.mark.parametrize("every", [10, pytest.param(1, marks=pytest.mark.thorough)])
def test_cases_export_scripts_with_pins_and_without_torchrepro_and_most_are_short(every):
    lengths = []
    for case in list(CORPUS.cases.values())[::every]:
        script = export(CORPUS, case.broken)
        lengths.append(len(script.splitlines()))
        ast.parse(script, case.id, feature_version=(3, 7))
        assert not re.search(r"(?m)^\s*(from|import) (fixtures|torchrepro)", script)
        header = tomllib.loads(re.sub(r"(?m)^# ", "", script.split("# ///")[1].removeprefix(" script")))
        assert all("==" in pin for pin in header["dependencies"])
    # Few lengths lie near the median, so that of a sample strays by 20 lines. Its lowest third does not.
    assert (statistics.median(lengths) if every == 1 else statistics.quantiles(lengths, n=3)[0]) <= 50


def test_a_torch_from_after_the_date_is_freed_from_it():
    script = export(CORPUS, CORPUS.find_cell("unfreeze_after_forward:broken"), "2025-06")
    uv = tomllib.loads(re.sub(r"(?m)^# ", "", script.split("# ///")[1].removeprefix(" script")))["tool"]["uv"]
    assert uv["exclude-newer"].startswith("2025-06-20")
    assert (uv["exclude-newer-package"]["torch"], uv["exclude-newer-package"]["triton"]) == (False, False)


def test_an_own_lock_is_copied_whole_only_if_it_does_not_say_what_is_newer_than_its_date(scratch):
    shutil.copytree(BUILT_IN / "ci", scratch.root / "ci")
    (scratch.root / "cases/data").mkdir(parents=True)
    for path in BUILT_IN.glob("cases/data/stream_concat_drops_columns.*"):
        shutil.copy(path, scratch.root / "cases/data")
    dated = scratch.cli("export", "stream_concat_drops_columns").stdout
    lock = scratch.root / "ci/locks/own/stream_concat_drops_columns.txt"
    lock.write_text(lock.read_text().replace(f"{NEWER}\n", ""))
    whole = scratch.cli("export", "stream_concat_drops_columns").stdout
    assert [("exclude-newer" in each, "pyarrow==" in each) for each in (dated, whole)] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("variant", "code", "says"),
    [
        ("unfreeze_after_forward", 1, "AssertionError: gradients: first.weight is 100.0% off"),
        ("unfreeze_after_forward:unfreeze_first", 0, "The result is correct."),
        ("ddp_two_backwards", 1, "RuntimeError: has_marked_unused_parameters_"),
    ],
)
@pytest.mark.torch
def test_an_exported_script_runs_by_itself(scratch, variant, code, says):
    scratch.use_real_cache()
    scratch.cli("export", variant, "--env", "2019-12", "--out", "repro.py", corpus=False)
    python = scratch.cli("python", "2019-12", corpus=False).stdout.strip()
    done = subprocess.run([python, "-I", "repro.py"], cwd=scratch.root, capture_output=True, text=True)
    assert (done.returncode, says in done.stdout + done.stderr) == (code, True), done.stderr


@pytest.mark.parametrize(
    ("top", "broken"),
    [
        ("import os\nos.environ['N'] = '3'", "_expect(int(os.environ.get('N', 2)))"),
        ("import os\nos.environ['N'] = '3'\nimport library", "_expect(library.N)"),
        ("import patcher\nimport library", "_expect(library.N)"),
        ("N = [2]\nN[0] += 1", "_expect(N[0])"),
        ("N = []\n@N.append\ndef _unused(): pass", "_expect(2 + len(N))"),
        ("from fixtures.ours import SETTINGS", "_expect(SETTINGS.n)"),
        ("import multiprocessing as m", "_expect(2); p = m.Process(target=_expect, args=(3,)); p.start(); p.join()"),
        ("import threading", "_expect(2); threading.Timer(0.3, _expect, [3]).start()"),
        ("scratch = 3", "_expect(scratch)"),
        ("if __name__ == '__main__':\n    1 / 0", "_expect(3)"),
        (
            "import fixtures.evidence",
            "try:\n    from fixtures.ours import (\n    SETTINGS)\nfinally: _expect(SETTINGS.n)",
        ),
        ("from cases.toys.other import N", "_expect(N)"),
        (
            "import threading",
            "_expect(2); thread = threading.Thread(target=_expect, args=(3,)); thread.start(); thread.join()",
        ),
    ],
)
def test_an_export_fails_wherever_its_variant_does(scratch, top, broken):
    (scratch.root / "library.py").write_text("import os; N = int(os.environ.get('N', 2))")
    (scratch.root / "patcher.py").write_text("import library; library.N = 3")
    (scratch.root / "fixtures").mkdir()
    (scratch.root / "fixtures/ours.py").write_text(
        "from dataclasses import dataclass\n@dataclass\nclass S:\n    n: int = 2\nSETTINGS = S(n=1)\nSETTINGS.n += 2"
    )
    for name, code in (("other", "N = 3"), ("simple", top)):
        path = scratch.simple_case(name, broken=broken).with_suffix(".py")
        path.write_text(f"{code}\n{path.read_text()}")
    for variant, says in (("broken", "sum: not two"), ("fix", "The result is correct.")):
        script = export(Corpus(scratch.root), Corpus(scratch.root).find_cell(f"simple:{variant}"))
        done = subprocess.run([sys.executable, "-c", script], cwd=scratch.root, capture_output=True, text=True)
        assert (done.returncode, says in done.stdout + done.stderr) == (variant == "broken", True), script + done.stderr


def test_an_export_that_checks_nothing_is_not_called_correct(scratch):
    scratch.simple_case(fix="pass")
    script = scratch.cli("export", "simple:fix").stdout
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "No check ran.\n"


def test_a_bundle_takes_only_what_is_used_and_keeps_namesakes_apart():
    fixtures = {"fixtures.a": "def _n(): return 1\ndef one(): return _n()\ndef unused(): pass"}
    bundle = Bundler(
        "from fixtures.a import one, unused\ndef _n(): return 10\ndef f(): return one() + _n()", fixtures
    ).bundle("f")
    exec("\n".join([*bundle.fixtures, *bundle.case]), names := {})
    assert (names["f"](), "unused" in names) == (11, False)
