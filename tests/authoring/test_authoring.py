"""New cases, and a team's own corpus."""

import json
import tomllib

import jsonschema
import pytest

from torchrepro.authoring.skeleton import SCHEMA_FILE, case_schema
from torchrepro.corpus.cases import BUILT_IN, Corpus

CORPUS = Corpus()


def test_the_schema_is_current_accepts_the_corpus_and_refuses_a_typo():
    assert (BUILT_IN / "cases" / SCHEMA_FILE).read_text() == case_schema()
    validator = jsonschema.Draft202012Validator(json.loads(case_schema()))
    for case in CORPUS.cases.values():
        text = case.path.read_text()
        assert "TODO" not in text
        validator.validate(document := json.loads(json.dumps(tomllib.loads(text), default=str)))
    document["variants"]["broken"]["rases"] = "x"
    assert not validator.is_valid(document)


@pytest.mark.torch
def test_a_new_case_in_a_folder_of_ones_own_with_a_fixture_of_ones_own(scratch):
    scratch.use_real_cache()
    assert scratch.cli("new", "Our-Case", "--area", "ours").returncode == 0
    scratch.refuses("new", "our_case", says="is taken by")
    scratch.refuses("new", "../x", says="cannot name a case")
    (scratch.root / "fixtures").mkdir()
    (scratch.root / "fixtures/ours.py").write_text("from fixtures.toys import sgd")
    code, file = scratch.root / "cases/ours/our_case.py", scratch.root / "cases/ours/our_case.toml"
    code.write_text(code.read_text() + "\nfrom fixtures.ours import sgd\n")
    assert 'wrong = "weights"  # 2019-12' in scratch.cli("propose", "our_case", "--env", "2019-12").stdout
    file.write_text(file.read_text().replace('wrong = "TODO"', 'wrong = "weights"'))
    assert scratch.run(where=("--env", "2019-12")).returncode == 0


def test_what_is_proposed_is_what_the_matrix_then_expects(scratch, index):
    for number, code in enumerate(["return 2", "return 1 / 0", "return 3", "return 2"], start=1):
        index.publish("lib", f"{number}.0", f"202{number}-01-01", f"def add(): {code}")
    path = scratch.simple_case(
        broken="import lib; _expect(lib.add())", expect='wrong = "TODO"', head='requires = ["lib"]'
    )
    scratch.matrix(**{f"e{number}": (f"202{number}-06-01", "lib") for number in range(1, 5)})
    proposal = scratch.cli("propose", "simple").stdout
    path.write_text(path.read_text().partition("[variants")[0] + proposal + 'role = "fix"\nadvice = "."')
    done = scratch.cli("matrix")
    assert done.returncode == 0, done.text
    assert ["simple", "passes", "reproduces", "silent", "fixed"] in [line.split() for line in done.stdout.splitlines()]


def test_an_export_of_a_subject_that_no_release_has_is_refused(scratch):
    law = "merged_adapter_equals_unmerged:adapter-lora_linear"
    scratch.refuses("export", law, says="Did you mean 'adapter-lora-linear'?", corpus=False)
