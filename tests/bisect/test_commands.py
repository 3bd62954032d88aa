"""Bisect a command, and the stacks between two sides, with real uv against a local index."""

import json
import shlex
import subprocess

import pytest
from conftest import PYTHON

LIB = ("--package", "lib", "--from", "1.0", "--to", "4.0", "--repeat", 1)


@pytest.fixture
def bisect(scratch, index):
    def run(*arguments):
        done = scratch.cli("bisect", "--python-version", PYTHON, "--json", "-", *arguments)
        assert done.stdout, done.stderr
        done.document = json.loads(done.stdout)
        done.changes = [(each["package"], each["before"], each["after"]) for each in done.document["changes"]]
        return done

    return run


def values(index, *numbers):
    for month, number in enumerate(numbers, start=1):
        index.publish("lib", f"{month}.0", f"2020-{month:02}-01", f"value = {number}")


def test_a_command_has_arguments_a_shell_and_its_own_package_and_starts_afresh(scratch, index, bisect):
    values(index, 1, 1, 0, 0)
    (scratch.root / "src" / "own").mkdir(parents=True)
    code = "import lib, os, sys\nos.mkdir('out')\nprint(int(sys.argv[1]) / lib.value)"
    (scratch.root / "src" / "own" / "train.py").write_text(code)
    done = bisect(*LIB, "--", "sh", "-c", "python -m own.train 3 && echo done")
    assert (done.changes, (scratch.root / "out").exists()) == ([("lib", "2.0", "3.0")], False)
    assert done.document["changes"][0]["after_side"]["message"] == "ZeroDivisionError: division by zero"
    assert shlex.split(done.document["command"])[-4:] == ["--", "sh", "-c", "python -m own.train 3 && echo done"]


@pytest.mark.parametrize(
    ("tolerance", "after"), [("0.05", ["4.0"]), ("5%", ["4.0"]), ("0", ["2.0", "3.0", "4.0"]), ("1", [])]
)
def test_a_number_that_drifts(index, bisect, tolerance, after):
    values(index, 1.0, 1.01, 0.99, 1.5)
    script = "import lib; print('loss: 9'); print('loss:', lib.value)"
    done = bisect(*LIB, "--pattern", r"loss: (\S+)", "--tolerance", tolerance, "--", "python", "-c", script)
    assert [change[2] for change in done.changes] == after


def test_bad_commands_and_patterns_are_refused(scratch, index):
    values(index, 1, 1, 1, 1)
    command = ("--python-version", PYTHON, "--", "python", "-c", "print('loss: high')")
    for options, code, cause in [
        (("--pattern", "loss"), 2, "needs one group"),
        (("--pattern", "(loss"), 2, "no regular expression"),
        (("--pattern", "(.)", "--tolerance", "much"), 2, "neither a distance"),
        (("--tolerance", "1"), 2, "needs --pattern"),
        (("--pattern", "error: (.)"), 3, "nothing in its output matches"),
        (("--pattern", "loss: (.+)"), 3, "'high', which is no number"),
        (("train.py",), 2, "Name one thing to test"),
    ]:
        scratch.refuses("bisect", *LIB, *options, *command, code=code, says=cause)
    scratch.refuses("bisect", *LIB, "--", "./nothing", "--quick", says="was not found")
    scratch.refuses("bisect", *LIB, "python", "train.py", says="Put your command after '--'")


@pytest.fixture
def stacks(scratch, index):
    """Each release of `lib` imports only beside the `a`, `b` and `c` of its own month, and breaks the script in 4.0."""
    for month in range(1, 8):
        check = "import a, b, c\nif {a.version, b.version, c.version} != {version}: raise ImportError('unfit')"
        needs = [f"{name}=={month}.0" for name in "abc"]
        index.publish("lib", f"{month}.0", f"2020-0{month}-02", f"{check}\nvalue = {int(month < 4)}", needs)
        for name in "abc":
            index.publish(name, f"{month}.0", f"2020-0{month}-01")
    (scratch.root / "check.py").write_text("import lib\n1 / lib.value\n")
    return ["".join(f"{name}=={month}.0\n" for name in ("lib", *"abc")) for month in (1, 7)]


def test_between_two_files_of_pins_the_search_ends_at_neighbouring_releases(scratch, stacks, bisect):
    for name, pins in zip(("old.txt", "new.txt"), stacks, strict=True):
        (scratch.root / name).write_text(pins)
    done = bisect("check.py", "--old", "old.txt", "--new", "new.txt", "--repeat", 1)
    assert done.changes == [("lib", "3.0", "4.0")]


def test_a_side_may_be_a_commit_a_named_environment_or_a_virtualenv(scratch, stacks, bisect):
    (scratch.root / "base.txt").write_text(stacks[0])
    (scratch.root / "pins.txt").write_text("-r base.txt\n")
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Pin"], ["rm", "-q", "base.txt"]):
        subprocess.run([*git, *words], cwd=scratch.root, check=True)
    scratch.simple_case()
    scratch.matrix(may=("2020-05-03", "lib"))
    virtualenv = scratch.cli("python", "may").stdout.strip().removesuffix("/bin/python")
    for new in ("may", virtualenv):
        assert bisect("check.py", "--old", "HEAD:pins.txt", "--new", new).changes == [("lib", "3.0", "4.0")]
    for side, cause in [("HEAD:other.txt", "has no file other.txt"), ("HEAP:pins.txt", "git cannot"), ("mai", "'may'")]:
        scratch.refuses("bisect", "check.py", "--old", side, "--new", "may", says=cause)


@pytest.mark.parametrize("lib", ["lib", "peft"])  # The second is among the first suspects.
def test_a_package_that_the_culprit_only_needs_in_order_to_import_is_not_blamed(scratch, index, bisect, lib):
    needy = "import hub\nif hub.version < '2': raise ImportError('too old')\n"
    for month, code in enumerate(["value = 1", "value = 1", "value = 0", f"{needy}value = 0"], start=1):
        index.publish(lib, f"{month}.0", f"2020-0{month}-01", code)
    for version in ("1.0", "4.0"):
        index.publish("hub", version, "2020-05-01")
        for other in "ab":
            index.publish(other, version, "2020-01-01" if version == "1.0" else "2020-06-01")
        (scratch.root / f"{version}.txt").write_text("".join(f"{name}=={version}\n" for name in (lib, "hub", *"ab")))
    command = ["python", "-c", f"import {lib}; 1 / {lib}.value"]
    done = bisect("--old", "1.0.txt", "--new", "4.0.txt", "--repeat", 1, "--", *command)
    assert done.changes == [(lib, "2.0", "3.0")]
    assert done.document["changes"][0]["together_with"] == []
