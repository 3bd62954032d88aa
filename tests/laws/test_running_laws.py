"""Laws through the real command line, in this interpreter."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from toy_laws import add_defect, add_law, exception, offer, run_laws, write

SUM, SQUARE = "lambda x: x + x", "lambda x: x * x"
SQUARES = exception("doubler-square*", 'wrong = "value"', 'defect = "squares"')


def test_each_outcome_gets_its_status_and_a_skip_is_no_pass(scratch):
    subjects = {"sum": SUM, "square": SQUARE, "triple": "lambda x: 3 * x", "half": "lambda x: x / 2", "odd": "abs"}
    offer(scratch, **subjects, unbuilt="unbuilt", refusing="refusing", vacuous_none="lambda x: None")
    add_defect(scratch)
    more = [
        'refusals = ["NotImplementedError: not supported"]\n',
        SQUARES,
        exception("doubler-triple", 'wrong = "value"', 'by_design = "It says so."', 'url = "https://example.org"'),
        exception("doubler-odd", 'wrong = "value"', 'untraced = "Nobody knows."'),
    ]
    add_law(scratch, more="".join(more))
    done = run_laws(scratch, "--junit", "laws.xml")
    assert {name.partition("-")[2]: status for name, status in done.statuses.items()} == {
        "sum": "holds",
        "square": "known defect",
        "triple": "by design",
        "odd": "untraced",
        "half": "violated",
        "unbuilt": "skipped",
        "refusing": "skipped",
    }
    assert done.returncode == 1
    assert done.results["doubles:doubler-square"]["cause"] == "squares"
    assert done.results["doubles:doubler-unbuilt"]["message"] == "it cannot be built"
    assert "torchrepro run doubles:doubler-half --python" in done.stderr
    suite = ElementTree.parse(scratch.root / "laws.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["7", "1", "2"]
    assert run_laws(scratch, "doubles:doubler-unbuilt").returncode == 3
    assert list(run_laws(scratch, "--kind", "defect").results) == ["doubles:doubler-square"]
    assert (scratch.leftovers, scratch.processes) == ([], [])


def test_a_defect_that_got_fixed_is_news_but_no_regression(scratch):
    offer(scratch, sum=SUM, square=SUM)
    add_defect(scratch)
    add_law(scratch, more=SQUARES)
    assert run_laws(scratch).returncode == 1
    assert run_laws(scratch, "--fail-on", "regression").returncode == 0


def test_the_last_exception_that_fits_the_versions_applies(scratch):
    offer(scratch, sum=SUM, square=SQUARE)
    add_defect(scratch)
    add_law(scratch, more=SQUARES + exception("*", 'when = "python<3"', "ok = true"))
    assert run_laws(scratch).returncode == 0
    add_law(scratch, more=SQUARES + exception("*", 'when = "python>=3"', "ok = true"))
    assert run_laws(scratch).statuses["doubles:doubler-square"] == "violated"


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("pass", "error"),
        ("import os; os._exit(0)", "crashes"),
        ("import time; time.sleep(600)", "hangs"),
        ("1 / 0", "raises"),
        ("try:\n    check_value(1, 2)\nexcept AssertionError:\n    check_value(2, 2)", "wrong"),
    ],
)
def test_a_law_that_ends_badly_costs_its_neighbours_nothing(scratch, body, outcome):
    offer(scratch, sum=SUM)
    for name, code in (("a_before", None), ("b_bad", body), ("c_after", None)):
        add_law(scratch, name, code or "check_value(subject(3), 6)")
    done = run_laws(scratch, "--idle-limit", "0.5")
    assert [each["outcome"] for each in done.results.values()] == ["ok", outcome, "ok"]
    assert scratch.processes == []


def test_a_surprise_that_another_law_caused_does_not_count(scratch):
    offer(scratch, sum=SUM)
    add_law(scratch, "a_spoils", "import os\nos.spoilt = True\nopen('left', 'w').close()\ncheck_value(1, 1)")
    add_law(scratch, "b_minds_state", "import os\ncheck_value(hasattr(os, 'spoilt'), False)")
    add_law(scratch, "c_minds_files", "import os\ncheck_value(os.path.exists('left'), False)")
    done = run_laws(scratch)
    assert done.returncode == 0
    assert ["note" in each for each in done.results.values()] == [False, True, False]


def test_laws_and_subjects_are_chosen_by_name_family_kind_or_pattern(scratch):
    offer(scratch, sum=SUM, Shift="lambda x: x << 1")
    add_law(scratch)
    add_law(scratch, "other")
    scratch.simple_case()
    for typed, count in (
        ("toys", 4),
        ("DOUBLES", 2),
        ("*:doubler-s?m", 2),
        ("other:doubler", 2),
        ("*:doubler-shift", 2),
    ):
        assert len(run_laws(scratch, typed).results) == count
    assert list(scratch.run("simple:fix", "other:doubler-sum").results) == ["simple:fix", "other:doubler-sum"]
    assert list(scratch.run().results) == ["simple:broken", "simple:fix"]
    here = ("--python", sys.executable)
    scratch.refuses("laws", "dubles", says="Did you mean 'doubles'?")
    scratch.refuses("laws", "doubles:tripler-sum", says="takes the kinds doubler")
    scratch.refuses("laws", "doubles:doubler-summ", *here, says="Did you mean 'doubler-sum'?")
    scratch.refuses("laws", "--device", "cuda", says="laws run on the CPU")


def test_subjects_that_cannot_be_listed_are_an_error_and_a_missing_library_is_a_skip(scratch):
    add_law(scratch)
    offer(scratch, sum="1 / 0")
    done = run_laws(scratch)
    assert done.returncode == 3
    assert "ZeroDivisionError" in done.results["doubles:doubler-all_of_doublers"]["message"]
    offer(scratch, **{"a b": SUM})
    assert "may hold only letters" in run_laws(scratch).results["doubles:doubler-all_of_doublers"]["message"]
    offer(scratch, sum=SUM)
    offer(scratch, 'requires=["absent"]', "others", far=SUM)
    assert run_laws(scratch).statuses == {"doubles:doubler-sum": "holds", "doubles:doubler-all_of_others": "skipped"}
    offer(scratch, "", "others", sum=SUM)
    scratch.refuses("laws", "--python", sys.executable, says="'doubler-sum' is taken")


@pytest.mark.parametrize(
    ("more", "says"),
    [
        ("exception = 1", "Did you mean 'exceptions'?"),
        (exception("*", 'wrong = "value"'), "exactly one of defect, case, by_design, untraced"),
        (exception("*", 'wrong = "value"', 'by_design = "So."'), "needs a url"),
        (exception("*", 'wrong = "value"', 'defect = "nothing"'), "there is no defect 'nothing'"),
        (exception("*", 'wrong = "value"', 'case = "nothing"'), "there is no case 'nothing'"),
        (exception("*", "ok = true", 'when = "pytorch>=2"'), "there is no required library 'pytorch'"),
    ],
)
def test_a_bad_law_file_is_named_with_its_fault(scratch, more, says):
    offer(scratch, sum=SUM)
    add_law(scratch, more=more)
    scratch.refuses("laws", says=["doubles.toml", says])


def test_other_bad_files_are_named_too(scratch):
    scratch.simple_case()
    scratch.refuses("laws", says="holds no law and no subject")
    path = add_law(scratch)
    scratch.refuses("laws", says="no file in laws/subjects/ offers 'doubler'")
    offer(scratch, "requires=NEEDS", sum=SUM)
    scratch.refuses("laws", says="must be written out")
    offer(scratch, sum=SUM)
    path.with_suffix(".py").unlink()
    scratch.refuses("laws", says="there is no doubles.py beside it")
    write(scratch, "toys/doubles.py", "def check(): pass")
    scratch.refuses("laws", says="has no function 'law'")
    add_law(scratch)
    add_law(scratch, "simple")
    scratch.refuses("laws", says="is taken by a case")
    assert scratch.run().returncode == 0


def test_a_cell_is_shown_and_probed(scratch):
    offer(scratch, sum=SUM, square=SQUARE, unbuilt="unbuilt")
    add_defect(scratch)
    add_law(scratch, more=SQUARES)
    assert "torchrepro show squares" in scratch.cli("show", "doubles:doubler-square").stdout
    assert "It has no exception." in scratch.cli("show", "doubles:doubler-sum").stdout
    assert "first bad release is toylib 2.0" in scratch.cli("show", "squares").stdout
    assert "It doubles" in scratch.cli("list", "--laws").stdout
    names = ("sum", "square", "unbuilt", "absent")
    codes = [scratch.cli("probe", f"doubles:doubler-{name}", "--python", sys.executable).returncode for name in names]
    assert codes == [0, 1, 125, 125]


@pytest.mark.parametrize("options", [["laws"], ["laws", "-n", "2"], ["laws/toys/doubles.py"]])
def test_each_cell_is_a_pytest_item(scratch, options):
    offer(scratch, sum=SUM, square=SQUARE, unbuilt="unbuilt")
    add_law(scratch)
    (scratch.root / "pytest.ini").touch()
    command = [sys.executable, "-m", "pytest", "-p", "torchrepro.plugin", f"--python={sys.executable}", *options]
    done = subprocess.run(command, cwd=scratch.root, env=scratch.variables, capture_output=True, text=True)
    assert "1 failed, 1 passed, 1 skipped" in done.stdout, done.stdout + done.stderr
    assert "::doubler-square" in done.stdout
