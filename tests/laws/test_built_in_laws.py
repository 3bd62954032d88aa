"""Our own laws, against their records and the docs."""

import re

import pytest
from toy_laws import run_laws, write

from torchrepro.corpus.cases import BUILT_IN, Corpus, public_functions
from torchrepro.corpus.law_selection import LawSelection
from torchrepro.corpus.law_verdicts import judge_law
from torchrepro.corpus.laws import Laws
from torchrepro.corpus.verdicts import Verdict
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.report.defects import live_defects
from torchrepro.results.files import read_law_record

CORPUS = Corpus()
LAWS, MATRIX = Laws(CORPUS), MatrixFile(CORPUS)
RECORDS = {name: read_law_record(CORPUS, name) for name, spec in MATRIX.entries.items() if spec.laws}
PAGE = (BUILT_IN / "docs/laws.md").read_text()


@pytest.mark.parametrize("name", RECORDS)
def test_the_record_is_of_todays_lock_and_agrees_with_the_laws_files(name):
    run, versions = RECORDS[name], RECORDS[name].environment.versions
    assert run.environment.packages.items() <= MATRIX.lock(name).pins.items()
    assert {each.case for each in run.results} == {
        c.law.id for c in LawSelection.of(LAWS, MATRIX.entries[name].laws).outline
    }
    assert [each.id for each in run.results if each.verdict.surprising] == []
    for result in (each for each in run.results if each.outcome.is_judged):
        judgement = judge_law(LAWS[result.case].cell(result.variant), versions, result.observed)
        assert (judgement.verdict, judgement.status, judgement.cause) == (result.verdict, result.status, result.cause)


def test_every_law_holds_on_its_example_and_has_a_fault_for_the_audit():
    holding = {
        each.id for each in RECORDS["latest"].results if (each.outcome, each.verdict) == ("ok", Verdict.EXPECTED)
    }
    faults = [name for path in BUILT_IN.glob("laws/faults/*.py") for name in public_functions(path, path.read_text())]
    assert [law for law in LAWS.paths if f"{law}:{LAWS[law].file.example}" not in holding] == []
    assert [law for law in LAWS.paths if law not in faults] == []


def test_every_defect_shows_in_a_record_and_each_live_one_has_a_reproducer_of_its_own():
    causes = {name: {each.cause for each in run.results} for name, run in RECORDS.items()}
    assert set(LAWS.defect_paths) - set().union(*causes.values()) == set()
    for defect in map(LAWS.defect, LAWS.defect_paths):
        assert defect.id not in causes["latest"] or (defect.reproducer and not defect.file.fixed_in), defect.id
        assert not re.search(r"(?m)^\s*(from|import) (laws|fixtures|torchrepro)\b", defect.reproducer or "")
    assert set(LAWS.defect_paths) & {*LAWS.paths, *CORPUS.case_ids} == set()


def test_the_page_of_live_defects_is_what_the_record_gives():
    """To renew it: torchrepro report, then copy torchrepro-site/defects.md to docs/."""
    assert (BUILT_IN / "docs/defects.md").read_text() == live_defects(RECORDS["latest"], LAWS)
    count = re.search(r"They show (\d+) defects", (BUILT_IN / "docs/defects.md").read_text())[1]
    assert f"[{count} live defects]" in (BUILT_IN / "README.md").read_text()


def test_the_law_that_the_docs_show_is_the_real_one():
    assert (BUILT_IN / "laws/model/rows_are_independent.py").read_text() in PAGE


@pytest.mark.torch
def test_the_example_in_the_docs_puts_a_loop_and_a_model_under_the_laws_and_a_bug_in_the_loop_shows(scratch):
    scratch.use_real_cache()
    code = re.search(r"(?s)```python\n(.*?)```", PAGE)[1]
    write(scratch, "subjects/ours.py", code)
    sound = run_laws(scratch, "loop", "rows_are_independent", where=("--env", "latest"))
    assert sound.returncode == 0, sound.stderr
    assert {each.partition(":")[2] for each, status in sound.statuses.items() if status == "holds"} == {
        "loop-ours",
        "model-ours",
    }
    write(scratch, "subjects/ours.py", code.replace("optimizer.zero_grad()", "pass"))
    broken = run_laws(scratch, "steps_equal_hand_written_ones", where=("--env", "latest"))
    assert list(broken.statuses.values()) == ["violated"]
