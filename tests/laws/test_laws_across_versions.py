"""Laws in built environments: the matrix and its record, bisect, the nightly run, the audit and exports."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_laws import add_defect, add_law, exception, offer, run_laws, write

from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.results.law_records import LawRecord
from torchrepro.results.runs import Result, Run, RunInfo

LIBRARY = "lambda x: __import__('toylib').double(x)"
REPRODUCER = 'import toylib\n\nassert toylib.double(3) == 6, "it squares"\n'
FAULT = "def doubles():\n    import toylib\n    toylib.double = lambda x: {}\n"
FILLERS = {f"copy{number}": "lambda x: x + x" for number in range(40)}


def offer_toylib(scratch, **more):
    offer(scratch, 'requires=["toylib"]', sum="lambda x: x + x", library=LIBRARY, **more)


@pytest.fixture
def team(scratch, index):
    """toylib squares since 2.0, and the law's file knows so."""
    for version, date, code in (("1.0", "2020", "x + x"), ("1.5", "2021", "2 * x"), ("2.0", "2022", "x * x")):
        index.publish("toylib", version, f"{date}-01-01", f"def double(x): return {code}")
    offer_toylib(scratch)
    add_defect(scratch, reproducer=REPRODUCER)
    add_law(scratch, more=exception("*-library", 'when = "toylib>=2"', 'wrong = "value"', 'defect = "squares"'))
    scratch.simple_case()
    scratch.matrix(bare=("2020-06-01", "toylib"), old=("2021-06-01", "toylib"), latest=("2022-06-01", "toylib"))
    path = scratch.root / "ci" / "matrix.toml"
    path.write_text(path.read_text().replace("date = 202", 'laws = ["*"]\ndate = 202').replace('laws = ["*"]\n', "", 1))


def test_the_matrix_runs_the_laws_where_its_file_says_and_keeps_them_apart(scratch, team):
    offer_toylib(scratch, **FILLERS)
    done = scratch.cli("matrix", "--record")
    assert done.returncode == 0, done.text
    assert "latest, laws: 42 as expected (" in done.stderr
    assert "Laws on latest: 41 holds, 1 known defect." in done.stdout
    assert {each["case"] for each in scratch.written("latest")["results"]} == {"simple"}
    assert len(scratch.written("laws/latest")["results"]) == 42
    assert sorted(path.stem for path in (scratch.root / "ci/laws").iterdir()) == ["latest", "old"]
    record = (scratch.root / "ci/laws/latest.json").read_text()
    assert [group["subjects"] for group in json.loads(record)["laws"]["doubles"]["others"]] == [["doubler-library"]]

    assert scratch.cli("matrix", "--record", "--laws", "sample", "--env", "latest").returncode == 0
    assert 1 <= len(scratch.written("laws/latest")["results"]) < 12
    assert (scratch.root / "ci/laws/latest.json").read_text() == record
    assert "laws" not in scratch.cli("matrix", "--laws", "none").stderr

    diff = scratch.cli("diff", "ci/laws/old.json", "ci/laws/latest.json")
    assert (diff.returncode, "1 changed, 0 reworded, 41 the same" in diff.stdout) == (1, True)
    assert scratch.cli("report", "--out", "site").returncode == 0
    page = (scratch.root / "site" / "defects.md").read_text()
    assert "They show 1 defect," in page
    assert "`<b>`" in page
    assert json.loads((scratch.root / "site" / "badge.json").read_text())["message"] == "90 as expected"
    assert scratch.cli("report", "--out", "site").returncode == 0


def test_a_subject_that_stops_building_or_vanishes_is_a_surprise_until_it_is_recorded(scratch, team):
    offer_toylib(scratch, kept="lambda x: x + x", gone="lambda x: x + x", never="unbuilt")
    assert scratch.cli("matrix", "--record", "--env", "latest").returncode == 0
    offer_toylib(scratch, kept="unbuilt", never="unbuilt", new="unbuilt")
    done = run_laws(scratch, "--fail-on", "regression", where=("--env", "latest"))
    lost = [name for name, status in done.statuses.items() if status == "no longer runs"]
    assert (done.returncode, lost) == (1, ["doubles:doubler-kept", "doubles:doubler-gone"])
    assert run_laws(scratch, where=("--env", "old")).returncode == 0  # Its versions are older than the record's.
    assert scratch.cli("matrix", "--record", "--env", "latest").returncode == 0
    assert run_laws(scratch, where=("--env", "latest")).returncode == 0


def test_bisect_and_the_nightly_run_name_the_release_that_broke_a_law(scratch, team, index):
    done = scratch.cli("bisect", "doubles:doubler-library", "--package=toylib", "--from=1.0", "--to=2.0", "--json=-")
    assert done.returncode == 0, done.text
    assert [(each["before"], each["after"]) for each in json.loads(done.stdout)["changes"]] == [("1.5", "2.0")]
    assert scratch.cli("matrix", "--record", "--env", "latest").returncode == 0
    index.publish("toylib", "3.0", "2023-01-01", "def double(x): return x / 0")
    for named in ((), ("doubles",)):
        done = scratch.cli("nightly", *named)
        assert done.returncode == 1, done.text
        assert "1 outcomes differ from the baseline" in done.stdout
        assert "torchrepro bisect doubles:doubler-library" in done.stdout
        assert "3.0" in done.stdout.partition("### Surprises")[0]


def test_a_cell_exports_as_a_script_and_a_defect_as_a_report(scratch, team):
    assert scratch.cli("matrix", "--record", "--env", "latest").returncode == 0
    assert scratch.cli("export", "doubles:doubler-library", "--out", "repro.py").returncode == 0
    text = (scratch.root / "repro.py").read_text()
    assert '"toylib==2.0"' in text
    assert "the check 'value' fails" in text
    for name, says in (("old", "The result is correct."), ("latest", "value: 9, not 6")):
        python = scratch.cli("python", name).stdout.strip()
        done = subprocess.run([python, "-I", scratch.root / "repro.py"], capture_output=True, text=True)
        assert says in done.stdout + done.stderr
    report = scratch.cli("export", "squares").stdout
    assert [part in report for part in (REPRODUCER, "`double`, in `toylib.py`", "`doubler-library`")] == [True] * 3


def test_the_audit_finds_a_law_that_cannot_fail_or_passes_on_nothing(scratch, team):
    def findings():
        done = scratch.cli("audit", "doubles")
        assert done.returncode == bool(done.stdout), done.text
        return done.stdout

    assert ["no function of that name" in (text := findings()), "no subject named vacuous_*" in text] == [True, True]
    offer(scratch, 'requires=["toylib"]', sum="lambda x: __import__('toylib').double(2) + 2", vacuous_no="lambda x: 6")
    write(scratch, "faults/toys.py", FAULT.format("x + x"))
    text = findings()
    assert "with a bug in the library, it gave 'ok'" in text
    assert "doubles:doubler-vacuous_no: passes with nothing to check" in text
    sound = {"sum": "lambda x: __import__('toylib').double(2) + 2", "library": LIBRARY, "vacuous_no": "lambda x: None"}
    offer(scratch, 'requires=["toylib"]', **sound)
    write(scratch, "faults/toys.py", FAULT.format("x + 1"))
    assert findings() == ""
    add_defect(scratch, reproducer="print('fine')")
    assert "squares: its reproducer should end with" in findings()


_FACTS = [
    ("ok", "", Verdict.EXPECTED, Status.HOLDS, None),
    ("ok", "", Verdict.CHANGED, Status.HOLDS, None),
    ("wrong", "value", Verdict.EXPECTED, Status.KNOWN_DEFECT, "squares"),
    ("raises", "ValueError: no", Verdict.CHANGED, Status.VIOLATED, None),
    ("skipped", "it cannot be built", Verdict.SKIPPED, Status.SKIPPED, None),
    ("skipped", "refused", Verdict.SKIPPED, Status.SKIPPED, None),
]


@given(st.dictionaries(st.tuples(st.sampled_from("xyz"), st.sampled_from("abcde")), st.sampled_from(_FACTS)))
def test_the_record_gives_back_exactly_the_results_that_went_in(cells):
    keys = ("outcome", "message", "verdict", "status", "cause")
    results = [
        Result(case=law, variant=f"k-{name}", role="law", **dict(zip(keys, facts, strict=True)))
        for (law, name), facts in cells.items()
    ]
    info = RunInfo(name="any", python=sys.version, packages={})
    run = Run(environment=info, subjects={"one.k": ["k-a", "k-b"], "two.k": ["k-c", "k-d"]}, results=results)
    again = LawRecord.model_validate_json(LawRecord.of(run).to_json()).to_run()
    assert sorted(again.results, key=lambda each: each.id) == sorted(results, key=lambda each: each.id)
