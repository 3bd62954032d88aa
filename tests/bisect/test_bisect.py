"""Bisect from end to end, with real uv against a local index of made-up packages."""

import json
import os
import shlex
import sys
import textwrap

import pytest
from checkout import Checkout
from conftest import PYTHON

from torchrepro.bisect.ranges.commits import commits_from_to
from torchrepro.environments.cache.contents import MANIFEST

FAILS = "def work(): raise ValueError('broken in ' + __file__)"
WORKS = "def work(): pass"
DOES_NOT_IMPORT = "import nothing_of_the_kind"
LIB = ("--package", "lib", "--from", "1.0")


@pytest.fixture
def bisect(scratch, index):
    (scratch.root / "check.py").write_text("import lib\nlib.work()\n")

    def run(*arguments, target="check.py", **variables):
        done = scratch.cli("bisect", target, *arguments, "--python-version", PYTHON, "--json", "-", **variables)
        assert done.stdout, done.stderr
        done.document = json.loads(done.stdout)
        done.changes = [(each["package"], each["before"], each["after"]) for each in done.document["changes"]]
        return done

    return run


def history(index, *codes, name="lib", requires=(), yanked=()):
    """Release N.0 on the first of month N."""
    for number, code in enumerate(codes, start=1):
        index.publish(name, f"{number}.0", f"2020-{number:02}-01", code, requires, yanked=number in yanked)


def test_every_change_comes_out_and_nothing_is_done_twice(scratch, index, bisect):
    silent = "def work(): assert False, 'did nothing'"
    history(index, FAILS, FAILS, silent, silent, silent, WORKS, WORKS, yanked=[3])
    index.publish("lib", "6.0rc1", "2020-05-20", WORKS)
    (scratch.root / "check.py").write_text("open('runs', 'a').write('.')\nimport lib\nlib.work()\n")
    done = bisect(*LIB, "--to", "7", "--markdown", "report.md")
    assert (done.returncode, done.changes) == (0, [("lib", "2.0", "3.0"), ("lib", "5.0", "6.0")])
    report = (scratch.root / "report.md").read_text()
    assert "first after: `lib 3.0` (2020-03-01, yanked): raises `AssertionError: did nothing`" in report
    assert "to go" in done.stderr

    runs, built = (scratch.root / "runs").read_text(), os.listdir(scratch.cache / "environments")
    again = scratch.cli(*shlex.split(done.document["command"])[1:], corpus=False)
    assert "lib 6.0 changed the outcome" in again.stdout
    assert ((scratch.root / "runs").read_text(), os.listdir(scratch.cache / "environments")) == (runs, built)
    assert bisect(*LIB, "--to", "7", "--pre").changes[1] == ("lib", "5.0", "6.0rc1")
    assert scratch.leftovers == []


def test_both_next_steps_are_built_while_one_runs(scratch, index, bisect):
    """The middle release waits until there are five environments: the ends, its own, and two more."""
    built = f"len(glob.glob({str(scratch.cache / 'environments' / '*' / MANIFEST)!r}))"
    waits = f"import glob, time\ndef work():\n    while {built} < 5: time.sleep(0.1)"
    history(index, WORKS, WORKS, waits, FAILS, FAILS)
    done = bisect(*LIB, "--to", "5.0", "--repeat", 1)
    assert (done.changes, done.document["steps"]) == ([("lib", "3.0", "4.0")], 4)


def test_a_step_that_was_built_ahead_gets_the_bytecode_of_those_that_ran_meanwhile(scratch, index, bisect):
    """The first end imports its companion only once the other end has been built."""
    built = f"len(glob.glob({str(scratch.cache / 'environments' / '*' / MANIFEST)!r}))"
    index.publish("companion", "1.0", "2019-01-01", "")
    waits = f"import glob, time\ndef work():\n    while {built} < 2: time.sleep(0.1)\n    import companion"
    history(index, waits, f"import companion\n{FAILS}", requires=["companion"])
    assert bisect(*LIB, "--to", "2.0", "--repeat", 1).changes == [("lib", "1.0", "2.0")]
    for name, different in {"companion": 1, "lib": 2}.items():
        compiled = list(scratch.cache.glob(f"environments/*/lib/*/site-packages/{name}/__pycache__/*.pyc"))
        assert (len(compiled), len({path.stat().st_ino for path in compiled})) == (2, different)


def test_what_the_step_before_compiled_is_compiled_beside_the_next(scratch, index, bisect):
    """The last release waits for the bytecode of `companion`, and nothing in its run imports that."""
    for version, date in (("1.0", "2019-01-01"), ("2.0", "2020-01-15")):
        index.publish("companion", version, date, f"version = {version}")
    compiled = "os.path.exists(importlib.util.find_spec('companion').cached)"
    waits = f"import importlib.util, os, time\nwhile not {compiled}: time.sleep(0.1)\n{FAILS}"
    history(index, f"import companion\n{WORKS}", waits, requires=["companion"])
    done = bisect(*LIB, "--to", "2.0", "--repeat", 1, "--idle-limit", 5)
    assert [step["outcome"] for step in done.document["log"][:2]] == ["ok", "raises"]


def test_ends_that_agree_offer_a_scan(index, bisect):
    history(index, WORKS, "import time\ndef work(): time.sleep(600)", WORKS)
    done = bisect(*LIB, "--to", "3.0")
    assert (done.returncode, done.changes, done.document["steps"]) == (1, [], 2)
    assert "--scan" in done.stderr
    scanned = bisect(*LIB, "--to", "3.0", "--scan", "--idle-limit", 1, "--repeat", 1)
    assert scanned.changes == [("lib", "1.0", "2.0"), ("lib", "2.0", "3.0")]
    assert scanned.document["changes"][0]["after_side"]["outcome"] == "hangs"


def test_untestable_releases_give_an_honest_range(index, bisect):
    history(index, WORKS, DOES_NOT_IMPORT, "def work(): raise SystemExit(125)", "1 / 0")
    index.publish("lib", "5.0", "2020-05-01", FAILS, ["missing"])
    index.publish("lib", "6.0", "2020-06-01", FAILS)
    done = bisect(*LIB, "--to", "6.0")
    assert done.changes == [("lib", "1.0", "6.0")]
    assert done.document["changes"][0]["untestable_between"] == ["2.0", "3.0", "4.0", "5.0"]


def test_an_import_error_counts_when_an_end_shows_it(index, bisect):
    history(index, WORKS, "import unrelated", WORKS, DOES_NOT_IMPORT, DOES_NOT_IMPORT)
    assert bisect(*LIB, "--to", "5.0").changes == [("lib", "3.0", "4.0")]


def test_a_flaky_script_names_no_boundary(scratch, index, bisect):
    history(index, WORKS, WORKS)
    (scratch.root / "check.py").write_text("f = open('runs', 'a'); f.write('.'); assert f.tell() != 2")
    done = bisect(*LIB, "--to", "2.0")
    assert (done.returncode, done.changes, len(done.document["unreliable"])) == (3, [], 1)


@pytest.mark.parametrize("forced", [False, True])
def test_a_companion_is_named_where_it_did_it(index, bisect, forced):
    for version, date in (("1.0", "2020-01-01"), ("2.0", "2020-06-01")):
        index.publish("lib", version, date, "from dep import work", [f"dep>={version}" if forced else "dep"])
    history(index, WORKS, WORKS, FAILS, FAILS, name="dep")
    done = bisect(*LIB, "--to", "2.0")
    assert done.changes == [("dep", "2.0", "3.0")]
    assert done.document["changes"][0]["companion_of"] == "lib"


def test_pins_are_held_and_a_cached_torch_is_preferred(scratch, index, bisect):
    history(index, WORKS, WORKS, FAILS, requires=["torch", "dep"])
    history(index, "", "", "", "", name="torch", requires=["nvidia-big"])
    history(index, "", name="nvidia-big")
    history(index, "", "", "", "", "", name="dep")
    scratch.simple_case()
    scratch.matrix(cached=("2020-04-01", "torch"))
    scratch.cli("python", "cached")
    done = bisect(*LIB, "--to", "3.0", "--with", "dep==5.0")
    for side in ("before_side", "after_side"):
        assert done.document["changes"][0][side]["packages"].items() >= {"torch": "4.0", "dep": "5.0"}.items()
    assert "--with torch==4.0" in done.document["command"]
    assert "GB of disk" not in done.stderr


def test_the_torch_that_forgot_to_declare_numpy_gets_it(scratch, index, bisect):
    history(index, "", name="numpy")
    index.publish("torch", "1.3.1", "2020-02-01", f"import numpy\n{WORKS}", ["numpy"])
    index.publish("torch", "1.4.0", "2020-03-01", f"import numpy\n{WORKS}")
    index.publish("torch", "1.5.0", "2020-04-01", f"import numpy\n{FAILS}", ["numpy"])
    (scratch.root / "check.py").write_text("import torch\ntorch.work()\n")
    done = bisect("--package", "torch", "--from", "1.3.1", "--to", "1.5.0", "--repeat", 1)
    assert done.changes == [("torch", "1.4.0", "1.5.0")]


def test_dates_find_a_transitive_package_and_skip_days_that_resolve_alike(scratch, index, bisect):
    history(index, "from dep import work", requires=["dep", "noise"])
    history(index, WORKS, WORKS, name="dep")
    index.publish("dep", "3.0", "2020-03-01", FAILS, time="01:00:00")
    index.publish("dep", "3.1", "2020-03-01", FAILS)
    history(index, "", "", "", name="noise")
    script = '# /// script\n# dependencies = ["lib", "winonly; os_name == \'nt\'"]\n# ///\nimport lib\nlib.work()\n'
    (scratch.root / "check.py").write_bytes(script.replace("\n", "\r\n").encode("utf-16"))
    done = bisect("--since", "2020-01-01", "--until", "2020-12-31")
    assert (done.changes, done.document["steps"]) == ([("dep", "2.0", "3.0")], 3)


def freeze(scratch, name, **pins):
    (scratch.root / name).write_text("".join(f"{package}=={version}\n" for package, version in pins.items()))


def test_freeze_files_name_one_of_many_at_its_release(scratch, index, bisect):
    others = [f"p{number:02}" for number in range(12)]
    for name in others:
        history(index, "", "", name=name)
    history(index, WORKS, WORKS, WORKS, FAILS, FAILS, requires=["p03<2"])  # A conflict, as real environments have.
    freeze(scratch, "old.txt", lib="1.0", private="1", **dict.fromkeys(others, "1.0"))
    freeze(scratch, "new.txt", lib="5.0", **dict.fromkeys(others, "2.0"))
    done = bisect("--old", "old.txt", "--new", "new.txt")
    assert done.changes == [("lib", "3.0", "4.0")]
    assert done.document["remarks"] == ["old.txt: left out private==1: the index does not have it"]


def test_two_packages_that_only_do_it_together_are_both_named(scratch, index, bisect):
    history(index, "import a, z\ndef work(): assert a.version < '2' or z.version < '3'")
    for name in "amz":
        history(index, "", "", "", name=name)
    freeze(scratch, "old.txt", lib="1.0", a="1.0", m="1.0", z="1.0")
    freeze(scratch, "new.txt", lib="1.0", a="3.0", m="3.0", z="3.0")
    done = bisect("--old", "old.txt", "--new", "new.txt", "--repeat", 1)
    assert done.changes == [("a", "1.0", "2.0"), ("z", "2.0", "3.0")]
    assert [each["together_with"] for each in done.document["changes"]] == [["z"], ["a"]]


def test_commits_of_a_checkout_which_is_left_untouched(tmp_path, bisect):
    repository = Checkout(checkout := tmp_path / "my lib")
    repository.git("remote", "add", "origin", "https://token@github.com/example/lib.git")
    commits = [repository.commit(code) for code in (WORKS, WORKS, None, WORKS, FAILS, FAILS)]
    (checkout / "code.txt").write_text("unsaved work")
    before = {path: path.stat().st_mtime_ns for path in checkout.rglob("*")}
    done = bisect("--git", checkout, "--from", commits[0], "--to", "HEAD")
    assert done.changes == [("lib", commits[3], commits[4])]
    assert done.document["changes"][0]["link"] == f"https://github.com/example/lib/compare/{commits[3]}...{commits[4]}"
    assert {path: path.stat().st_mtime_ns for path in checkout.rglob("*")} == before


def test_a_case_goes_by_its_outcome_and_rewording_is_no_change(scratch, index, bisect):
    history(index, "def work(): raise ValueError('boom')", "def work(): raise ValueError('boom, sorry')", WORKS)
    body = "import lib; lib.work(); _expect(2)"
    scratch.simple_case(broken=body, expect='raises = "ValueError: boom"', head='requires = ["lib"]')
    assert bisect(*LIB, "--to", "3.0", target="simple").changes == [("lib", "2.0", "3.0")]


def test_a_companion_that_is_too_old_for_the_case_is_taken_from_later(scratch, index, bisect):
    history(index, "def work(): raise ValueError('boom')", "def work(): raise ValueError('boom')", WORKS)
    history(index, "", "", "", "", name="dep", yanked=[2])
    body = "import lib; lib.work(); _expect(2)"
    scratch.simple_case(broken=body, expect='raises = "ValueError: boom"', head='requires = ["lib", "dep>=2"]')
    done = bisect(*LIB, "--to", "3.0", "--record", target="simple")
    assert done.changes == [("lib", "2.0", "3.0")]
    (proof,) = json.loads((scratch.root / "ci" / "boundaries" / "simple.json").read_text())["boundaries"]
    assert proof["before"]["packages"]["dep"] == "3.0"
    # What the user chose is not overruled, and the package searched is never swapped.
    for choice in (("--with", "dep<2"), ("--as-of", "2020-01-15")):
        done = scratch.cli("bisect", "simple", *LIB, "--to", "3.0", "--python-version", PYTHON, *choice)
        assert "lib 1.0 cannot be tested: needs dep>=2, found 1.0" in done.stderr
    done = scratch.cli("bisect", "simple", "--package", "dep", "--from", "1.0", "--to", "4.0")
    assert "dep 1.0 cannot be tested: needs dep>=2, found 1.0" in done.stderr


def test_bad_input_gets_a_clear_message(scratch, index, bisect):
    history(index, WORKS, FAILS, "def work(): raise SystemExit(125)")
    start = ("bisect", "check.py", "--python-version", PYTHON)
    scratch.refuses(*start, "--package", "nolib", "--from", "1", "--to", "2", says="no package 'nolib'")
    scratch.refuses(*start, "--package", "lib", "--from", "2", "--to", "1", says="must be older")
    scratch.refuses(*start, *LIB, "--to", "2.1", says="Did you mean '2.0'?")
    scratch.refuses(*start, *LIB, says="Name one range")
    scratch.refuses(*start, *LIB, "--to", "2", "--with", "lib==1.0", says="which is the package to search")
    scratch.refuses(*start, "--since", "2021-01-01", "--until", "2020-01-01", "--with", "lib", says="must be before")
    scratch.refuses(
        *start, "--old", "no.txt", "--new", "no.txt", says="there is no file, folder or environment 'no.txt'"
    )
    scratch.refuses(*start, "--git", scratch.root, "--from", "a", "--to", "b", says="not a git checkout")
    scratch.refuses(*start, *LIB, "--to", "3", says="The end lib 3.0 cannot be tested", code=3)
    (scratch.root / "lib.py").touch()
    scratch.refuses(*start, *LIB, "--to", "2", says="in place of the installed lib")


def test_an_index_that_stops_answering_ends_the_search_and_it_resumes(scratch, index, bisect):
    history(index, WORKS, FAILS, FAILS)
    index.before_answer = lambda path: "lib-2.0" in path and 503
    scratch.refuses("bisect", "check.py", *LIB, "--to", "3", "--python-version", PYTHON, says="did not answer", code=3)
    index.before_answer = lambda path: None
    done = bisect(*LIB, "--to", "3")
    assert done.changes == [("lib", "1.0", "2.0")]
    assert "lib 3.0 (remembered)" in done.stderr


def test_pips_index_setting_is_honoured(scratch, index, bisect):
    history(index, WORKS, FAILS)
    scratch.variables["PIP_INDEX_URL"] = scratch.variables.pop("UV_DEFAULT_INDEX")
    assert bisect(*LIB, "--to", "2").changes == [("lib", "1.0", "2.0")]


@pytest.mark.parametrize(
    ("body", "arguments", "code"),
    [
        ("_expect(2)", ["simple"], 0),
        ("1 / 0", ["simple"], 1),
        ("_expect(2)", ["simple", "--invert"], 1),
        ("1 / 0", ["simple", "--invert"], 0),
        ("import missing", ["simple", "--invert"], 125),
        ("pass", ["simple"], 125),
        ("1 / 0", ["simple:fix"], 0),
        ("1 / 0", ["misspelt"], 125),
    ],
)
def test_probe(scratch, body, arguments, code):
    scratch.simple_case(broken=body)
    assert scratch.cli("probe", *arguments, "--python", sys.executable).returncode == code


def test_a_scripts_own_pins_modules_subprocesses_and_threads(scratch, index, bisect):
    history(index, WORKS, WORKS, WORKS)
    freeze(scratch, "old.txt", lib="1.0")
    freeze(scratch, "new.txt", lib="3.0")
    (scratch.root / "ours").mkdir()
    script = """\
        # /// script
        # dependencies = ["lib==1.0"]
        # ///
        import os, subprocess, threading, time
        from ours.settings import FIRST
        def later():
            time.sleep(0.2)
            os._exit(subprocess.call(["python", "-c", f"import lib; assert lib.version < {FIRST!r}"]))
        threading.Thread(target=later).start()
    """
    (scratch.root / "check.py").write_text(textwrap.dedent(script))
    for before, first in (("1.0", "2.0"), ("2.0", "3.0")):
        (scratch.root / "ours/settings.py").write_text(f"FIRST = {first!r}")
        assert bisect("--old", "old.txt", "--new", "new.txt", "--repeat", 1).changes == [("lib", before, first)]


def test_a_commit_merged_in_from_the_side_starts_the_range_at_its_fork(tmp_path):
    repository = Checkout(tmp_path / "lib")
    fork = repository.commit(WORKS)
    repository.git("checkout", "-qb", "side")
    side = repository.commit(FAILS)
    repository.git("checkout", "-q", "-")
    main = repository.commit(WORKS)
    repository.git("merge", "-q", "--no-edit", "side")
    assert [each.id for each in commits_from_to(repository.folder, side, "HEAD")][:2] == [fork, main]


@pytest.mark.parametrize("new", ["dep @ file:///build/dep/work", "dep==99", "-e /home/me/dep"])
@pytest.mark.parametrize("old", ["dep @ file:///build/dep/work", "dep==1.0"])
def test_a_package_that_was_left_out_is_never_blamed(scratch, index, bisect, old, new):
    history(index, *["from dep import work"] * 2, requires=["dep"])
    history(index, WORKS, FAILS, name="dep")
    (scratch.root / "old.txt").write_text(f"lib==1.0\n{old}\n")
    (scratch.root / "new.txt").write_text(f"lib==2.0\n{new}\n")
    done = bisect("--old", "old.txt", "--new", "new.txt")
    assert (done.returncode, done.changes) == (1, [])
    assert "new.txt: left out" in done.stderr


@pytest.mark.parametrize(
    ("place", "read"),
    [
        ("my-configs/.limit.json", "subprocess.check_output(['cat', 'my-configs/.limit.json'], text=True)"),
        ("../elsewhere/limit", "subprocess.check_output(['cat', 'linked/limit'], text=True)"),
        ("../far", "open('../far').read()"),
        (None, "os.environ['LIMIT']"),
    ],
)
def test_no_outcome_is_remembered_across_an_edit(scratch, index, bisect, place, read):
    history(index, WORKS, WORKS, WORKS)
    for folder in ("my-configs", "../elsewhere"):
        (scratch.root / folder).mkdir()
    (scratch.root / "linked").symlink_to("../elsewhere")
    (scratch.root / "check.py").write_text(f"import lib, os, subprocess\nassert lib.version < {read}")
    for before, first in (("1.0", "2.0"), ("2.0", "3.0")):
        if place:
            (scratch.root / place).write_text(first)
        done = bisect(*LIB, "--to", "3.0", "--repeat", 1, LIMIT="" if place else first)
        assert done.changes == [("lib", before, first)]


def test_no_outcome_is_remembered_across_an_edit_of_an_imported_case(scratch, index, bisect):
    history(index, WORKS, WORKS, WORKS)
    body = "import lib; from cases.toys.other import LIMIT; _expect(2 / (lib.version < LIMIT))"
    scratch.simple_case(broken=body, head='requires = ["lib"]')
    for before, first in (("1.0", "2.0"), ("2.0", "3.0")):
        other = scratch.simple_case("other").with_suffix(".py")
        other.write_text(f"{other.read_text()}\nLIMIT = {first!r}")
        assert bisect(*LIB, "--to", "3.0", "--repeat", 1, target="simple").changes == [("lib", before, first)]


def test_a_linked_script_finds_the_modules_beside_its_real_place(scratch, index, bisect):
    history(index, WORKS, FAILS)
    (scratch.root / "src").mkdir()
    (scratch.root / "src/beside.py").write_text("from lib import work")
    (scratch.root / "src/real.py").write_text("import beside; beside.work()")
    (scratch.root / "link.py").symlink_to("src/real.py")
    assert bisect(*LIB, "--to", "2.0", "--repeat", 1, target="link.py").changes == [("lib", "1.0", "2.0")]


def test_a_pin_holds_while_the_culprit_is_narrowed(index, bisect):
    history(index, WORKS, FAILS, name="held")
    index.publish("dep", "1.0", "2020-01-01", WORKS)
    index.publish("dep", "2.0", "2020-02-01", WORKS, ["held>=2"])
    index.publish("dep", "3.0", "2020-03-01", FAILS)
    for version, date in (("1.0", "2020-01-01"), ("2.0", "2020-06-01")):
        index.publish("lib", version, date, "import dep, held\ndef work(): held.work(), dep.work()", ["dep"])
    assert bisect(*LIB, "--to", "2.0", "--with", "held==1.0", "--repeat", 1).changes == [("dep", "2.0", "3.0")]


def test_the_option_and_the_variable_both_allow_a_build_from_source(scratch, index, bisect):
    history(index, WORKS, FAILS, requires=["one", "two"])
    for name in ("one", "two"):
        index.publish_source(name, "1.0", "2019-01-01")
    arguments = (*LIB, "--to", "2.0", "--repeat", 1, "--from-source", "one")
    scratch.refuses("bisect", "check.py", *arguments, "--python-version", PYTHON, says="no usable wheels", code=3)
    done = bisect(*arguments, TORCHREPRO_FROM_SOURCE="two")
    assert (done.changes, "--from-source one" in done.document["command"]) == ([("lib", "1.0", "2.0")], True)


def test_a_report_that_was_edited_stays(scratch, index, bisect):
    history(index, WORKS, FAILS)
    arguments = (*LIB, "--to", "2.0", "--repeat", 1)
    bisect(*arguments)
    report = scratch.cache / "reports/check.py.md"
    report.write_text(edited := report.read_text().replace("\n", "\nMy notes.\n", 1))
    assert "check.py.1.md" in bisect(*arguments).stderr
    scratch.refuses("bisect", "check.py", *arguments, "--markdown", report, says="so it stays")
    assert report.read_text() == edited
