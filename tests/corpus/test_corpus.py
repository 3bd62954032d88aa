"""The real corpus against its recorded results. Needs no torch."""

import ast
import json
import re

import pytest

from torchrepro.corpus.boundaries import read_proofs
from torchrepro.corpus.cases import BUILT_IN, Cell, Corpus
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.corpus.verdicts import Status, Verdict, judge
from torchrepro.corpus.versions import unmet
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.report.headline import headline
from torchrepro.report.overview import Overview
from torchrepro.results.files import read_run
from torchrepro.results.runs import Result

CORPUS = Corpus()
MATRIX = MatrixFile(CORPUS)
RECORDS = {path.stem: read_run(path) for path in (BUILT_IN / "ci/results").rglob("*.json")}
AGAIN = "ci/results/ is out of step: run `nox -s matrix -- --record`"


def test_every_environment_has_a_record():
    assert {name.removesuffix("-cuda") for name in RECORDS} == {*MATRIX.entries, *MATRIX.own}, AGAIN


@pytest.mark.parametrize("name", [*MATRIX.entries, *MATRIX.own])
def test_the_record_is_in_step_with_the_lock_and_the_case_files(name):
    run = RECORDS[name]
    versions = run.environment.versions
    assert run.environment.packages == MATRIX.lock(name).pins_for(run.environment.python), AGAIN
    variants = CORPUS.select([name] if name in MATRIX.own else [])
    assert [result.id for result in run.results] == [cell.id for cell in variants], AGAIN
    for result in run.results:
        cell = CORPUS.find_cell(result.id)
        assert Result.of(cell, versions, result.observed) == result, AGAIN
        must_skip = bool(cell.case.file.gpus or unmet(cell.needs, versions))
        assert result.verdict == (Verdict.SKIPPED if must_skip else Verdict.EXPECTED), result


@pytest.mark.parametrize(
    "case", [case for case in CORPUS.cases.values() if not case.file.gpus], ids=lambda case: case.id
)
def test_each_cpu_case_reproduces_where_a_fix_passes_and_every_fix_has_passed(case):
    by_run = [
        {result.variant: result.status for result in run.results if result.case == case.id} for run in RECORDS.values()
    ]
    by_run = [each for each in by_run if each]
    reproducing = [each for each in by_run if each["broken"] == Status.REPRODUCES]
    assert reproducing
    if any(variant.role == "fix" for variant in case.variants.values()):
        assert any(Status.FIX_WORKS in each.values() for each in reproducing)
    else:  # The fix is another version.
        assert any(each["broken"] in (Status.FIXED_UPSTREAM, Status.NOT_YET_BROKEN) for each in by_run)
    for name, variant in case.variants.items():
        seen = {each[name] for each in by_run} - {Status.SKIPPED}
        assert seen, f"{name} has never run"
        assert variant.role != "fix" or Status.FIX_WORKS in seen, f"{name} has never worked"


@pytest.mark.parametrize("path", sorted((BUILT_IN / "ci/boundaries").glob("*.json")), ids=lambda path: path.stem)
def test_each_proved_boundary_is_one_that_its_case_file_states_exactly(path):
    case = CORPUS.find(path.stem)
    for proof in read_proofs(CORPUS, case.id):
        assert any(proof.proves(proof.variant, change) for change in case.variants[proof.variant].changes)
        for side in (proof.before, proof.after):
            # A boundary does not record warnings.
            warnings = tuple(each.warns or "" for v in case.variants.values() for each in (v, *v.changes))
            outcome = Outcome(Kind(side.outcome), side.message, warnings)
            assert judge(Cell(case, proof.variant), proof.versions(side), outcome).verdict == Verdict.EXPECTED, (
                side.label
            )


def test_the_readme_gives_the_headline_of_the_records():
    assert headline(Overview(list(RECORDS.values()), CORPUS)) in " ".join((BUILT_IN / "README.md").read_text().split())


def test_every_case_has_a_kind_and_advice_that_fails_names_its_versions():
    assert [case.id for case in CORPUS.cases.values() if not case.file.kind] == []
    for case, name in CORPUS.select([]):
        variant = case.variants[name]
        fails = any(each.kind != Kind.OK for each in (variant, *variant.changes))
        assert variant.given_for or not (variant.from_thread and fails), f"{case.id}:{name}"


def test_every_change_that_is_shown_as_exact_has_a_proof():
    unproved = [
        f"{case.id}:{name} {change.condition}"
        for case, name in CORPUS.select([])
        for change in case.variants[name].changes
        if change.when and not (change.possibly or case.file.gpus)
        if not any(proof.proves(name, change) for proof in read_proofs(CORPUS, case.id))
    ]
    assert unproved == []


def test_every_case_opens_with_a_docstring_and_marks_the_line_that_matters():
    cases = CORPUS.cases.values()
    assert [case.id for case in cases if not (ast.get_docstring(ast.parse(case.code)) and "# <- " in case.code)] == []


def test_no_case_fakes_its_result():
    for case in CORPUS.cases.values():
        code = case.code_path.read_text()
        assert not any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(ast.parse(code))), case.id
        assert not re.search(r"__version__|importlib.metadata|\bmock\b", code), case.id


def test_what_runs_in_the_target_is_python_3_7():
    folders = ["cases", "fixtures", "src/torchrepro/runner/target"]
    paths = [path for folder in folders for path in (BUILT_IN / folder).rglob("*.py")]
    assert len(paths) > len(CORPUS.cases)
    for path in paths:
        ast.parse(path.read_text(), path.name, feature_version=(3, 7))


def test_list_and_show(scratch):
    listed = json.loads(scratch.cli("list", "--json", "-", corpus=False).stdout)
    cases = {case["id"]: case for case in listed["cases"]}
    assert (listed["schema"], set(cases)) == (1, set(CORPUS.cases))
    assert (cases["unfreeze_after_forward"]["silent"], cases["checkpoint_before_lora"]["silent"]) == (True, False)
    assert cases["backward_nonscalar_loss"]["variants"] == [
        {"name": "broken", "role": "broken"},
        {"name": "mean", "role": "fix"},
    ]
    shown = scratch.cli("show", "stale-device-hook", corpus=False).stdout
    for part in ("Simulated: ", "With accelerate>=1.2.0 and bitsandbytes>=0.43.2: ok", "def dispatch_to_final_device"):
        assert part in shown
