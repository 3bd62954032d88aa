"""Running only the cells that a change can reach. The library is a checkout, in a real virtualenv."""

import json
import subprocess
import sys

import pytest
from toy_laws import add_law, exception, offer, run_laws

from torchrepro.environments.cache.interpreters import find_interpreter

# It has the name of a library that the server imports ahead.
LIBRARY = {
    "peft/__init__.py": "from . import adding\n\ndef prepare():\n    return 2\n\nTWO = prepare()\n",
    "peft/adding.py": "def add():\n    return 1 + 1\n\ndef in_a_fork():\n    return 2\n\ndef unused():\n    return 3\n",
    "peft/scaling.py": "from . import limits\nclass Scale:\n    by = 2\n    def apply(self):\n        return self.by\n",
    "peft/limits.py": "MOST = 5\n",
    "peft/template.txt": "a template",
    "peft-1.0.dist-info/METADATA": "Name: peft\nVersion: 1.0\n",
}
CASES = {
    "adds": "import peft; _expect(peft.adding.add())",
    "scales": "from peft.scaling import Scale; _expect(Scale().apply())",
    "forks": "import os, peft\nif os.fork() == 0: os._exit(peft.adding.in_a_fork())\n_expect(os.wait()[1] >> 8)",
    "plain": "_expect(2)",
}


class Checkout:
    def __init__(self, scratch, python):
        self.scratch, self.folder, self.venv = scratch, scratch.root / "checkout", scratch.root / "venv"
        subprocess.run([python, "-m", "venv", "--without-pip", self.venv], check=True)
        (next(self.venv.glob("lib/*/site-packages")) / "editable.pth").write_text(str(self.folder))
        for name, text in LIBRARY.items():
            self.write(name, text)
        for name, body in CASES.items():
            scratch.simple_case(name, fix=body)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def run(self, *arguments):
        return self.scratch.run(*arguments, where=("--python", self.venv))

    def trace(self):
        """The second time, the server has imported the library."""
        for _ in range(2):
            self.run("--trace", "trace.json")

    def reached(self, *arguments):
        self.last = self.run("--changed-since", "trace.json", *arguments)
        return {r["case"] for r in self.last.results.values() if r["variant"] == "fix" and not r.get("left_out")}

    def reached_by(self, name, old, new):
        assert old in LIBRARY[name]
        self.write(name, LIBRARY[name].replace(old, new))
        try:
            return self.reached()
        finally:
            self.write(name, LIBRARY[name])


@pytest.fixture
def checkout(scratch):
    return Checkout(scratch, sys.executable)


@pytest.mark.parametrize(
    "python", [None, pytest.param("3.7", marks=pytest.mark.thorough), pytest.param("3.12", marks=pytest.mark.thorough)]
)
def test_an_edit_reaches_the_cells_that_executed_it(scratch, python):
    checkout = Checkout(scratch, find_interpreter(python) if python else sys.executable)
    checkout.trace()
    assert checkout.reached_by("peft/adding.py", "1 + 1", "1 + 20") == {"adds"}
    assert (checkout.last.returncode, checkout.last.results["adds:fix"]["verdict"]) == (1, "changed")
    assert "changed in peft/adding.py" in checkout.last.stderr
    assert checkout.reached_by("peft/adding.py", "return 2", "return 22") == {"forks"}
    assert checkout.reached_by("peft/adding.py", "return 3", "x = 4\n    return x") == set()
    assert checkout.reached_by("peft/scaling.py", "from", "# A comment.\n\nfrom") == set()
    assert checkout.reached_by("peft/scaling.py", "by = 2", "by = 20") == {"scales"}
    assert checkout.reached_by("peft/limits.py", "5", "1 / 0") == {"scales"}
    everyone = {"adds", "scales", "forks"}
    assert checkout.reached_by("peft/adding.py", "unused()", "unused(") == everyone
    assert checkout.reached_by("peft/adding.py", "unused()", "unused(x=nothing)") == everyone
    assert checkout.reached_by("peft/template.txt", "a", "another") == everyone
    assert checkout.reached_by("peft-1.0.dist-info/METADATA", "1.0", "1.1") == everyone
    assert checkout.reached_by("peft/__init__.py", "return 2", "return 22") >= everyone


def test_a_cell_that_was_left_out_is_no_pass(checkout):
    checkout.trace()
    assert checkout.reached("--junit", "junit.xml") == set()
    assert checkout.last.returncode == 0
    assert "8 left out." in checkout.last.stderr
    assert {(each["verdict"], each["status"]) for each in checkout.last.results.values()} == {("skipped", "skipped")}
    assert 'skipped="8"' in (checkout.scratch.root / "junit.xml").read_text()
    (checkout.scratch.root / "run.json").write_text(checkout.last.stdout)
    assert "No case could be judged" in checkout.scratch.cli("report", "run.json").stderr


def test_when_in_doubt_it_runs(scratch, checkout):
    scratch.simple_case("surprises", fix="_expect(3)")
    scratch.simple_case("launches", fix="import subprocess; subprocess.run(['true']); _expect(2)")
    scratch.simple_case("shells", fix="import os; os.system('true'); _expect(2)")
    scratch.simple_case("looks_up", fix="import ctypes.util; ctypes.util.find_library('c'); _expect(2)")
    checkout.trace()
    scratch.simple_case("new")
    scratch.simple_case("adds", fix=CASES["adds"], expect='raises = "KeyError: x"')
    scratch.simple_case("plain", fix="_expect(2); _expect(2)")
    assert checkout.reached() == {"surprises", "launches", "shells", "new", "adds", "plain"}
    assert len(checkout.reached("--cpu-limit", "99")) == 9
    checkout.write("other-1.0.dist-info/METADATA", "Name: other\nVersion: 1.0\n")
    assert len(checkout.reached()) == 9
    assert "Every cell runs, because these differ from the trace: other." in checkout.last.stderr


def test_a_trace_holds_for_a_checkout_in_another_place(scratch, checkout):
    checkout.trace()
    subprocess.run(["cp", "-r", checkout.folder, scratch.root / "second"], check=True)
    checkout.folder = scratch.root / "second"
    next(checkout.venv.glob("lib/*/site-packages/editable.pth")).write_text(str(checkout.folder))
    assert checkout.reached_by("peft/adding.py", "1 + 1", "1 + 20") == {"adds"}


def test_an_edit_during_the_trace_counts_as_a_change(scratch, checkout):
    edit = f"open({str(checkout.folder / 'peft/scaling.py')!r}, 'a').write('Scale.by = 3')"
    scratch.simple_case("scales", fix=f"{CASES['scales']}; {edit}")
    checkout.run("--trace", "trace.json")
    assert checkout.reached() == {"scales"}


def test_laws_are_reached_by_their_subject_and_their_exceptions(scratch):
    subjects = {"sum": "lambda x: x + x", "product": "\nlambda x: 2 * x"}
    offer(scratch, **subjects)
    add_law(scratch)
    add_law(scratch, "doubles_too")
    run_laws(scratch, "--trace", "trace.json")
    offer(scratch, **subjects | {"product": "\nlambda x: 30 * x"})
    add_law(scratch, "doubles_too", more=exception("doubler-sum", 'wrong = "check_value"', 'untraced = "Unknown."'))
    assert run_laws(scratch, "--changed-since", "trace.json").statuses == {
        "doubles:doubler-sum": "skipped",
        "doubles:doubler-product": "violated",
        "doubles_too:doubler-sum": "holds",
        "doubles_too:doubler-product": "violated",
    }


def test_bad_traces(scratch, checkout):
    run = ("run", "--python", checkout.venv, "--changed-since", "trace.json")
    scratch.refuses(*run, says="trace.json: cannot be read")
    (scratch.root / "trace.json").write_text(checkout.run().stdout)
    scratch.refuses(*run, says="is not a trace file")
    checkout.trace()
    scratch.refuses(*run, "--trace", "next.json", says="does not go with --changed-since")
    scratch.refuses(*run, "--json", "trace.json", says="also uses that file")
    trace = json.loads((scratch.root / "trace.json").read_text())
    (scratch.root / "trace.json").write_text(json.dumps(trace | {"sets": []}), encoding="utf-16")
    assert len(checkout.reached_by("peft/adding.py", "1 + 1", "1 + 20")) == 4
