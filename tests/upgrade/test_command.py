"""`torchrepro upgrade` as people use it: its files, its forecast and its reports."""

import json

import pytest
from made_up import AWKWARD
from markdown_it import MarkdownIt

from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.environments.sides import read_side
from torchrepro.results.files import read_run
from torchrepro.upgrade.forecast import effect_of
from torchrepro.upgrade.scan import scan

BROKEN = "import os\nfrom transformers import AdamW\n"


def upgrade(scratch, *arguments, old="2024-12", new="latest"):
    done = scratch.cli("upgrade", "--old", old, "--new", new, "--json", "-", *arguments, corpus=False)
    assert done.stdout, done.stderr
    done.document = json.loads(done.stdout)
    return done


def test_every_form_of_a_file_and_one_that_does_not_parse(scratch):
    files = {
        "a.py": BROKEN.encode(),
        "B.PY": BROKEN.replace("\n", "\r\n").encode("utf-16"),
        "c.py": BROKEN.encode("utf-8-sig"),
        "old.py": b"print 'hello'",
        "deep.py": b"x = 1" + b" + 1" * 900,
        "cut.ipynb": b'{"cells": [',
        "env/pyvenv.cfg": b"",
        "env/lib.py": BROKEN.encode(),
    }
    for name, data in files.items():
        (scratch.root / name).parent.mkdir(exist_ok=True)
        (scratch.root / name).write_bytes(data)
    done = upgrade(scratch)
    assert [(each["file"], each["line"]) for each in done.document["breaks"]] == [("B.PY", 2), ("a.py", 2), ("c.py", 2)]
    assert sorted(text.partition(":")[0] for text in done.document["not_read"]) == ["cut.ipynb", "deep.py", "old.py"]
    assert (done.returncode, "Not read: old.py: does not parse" in done.stderr) == (1, True)
    assert done.stderr.endswith("torchrepro compare --old 2024-12 --new latest -- python train.py\n")


def test_a_notebook_with_magics_and_a_bad_cell(scratch):
    last = "cd data\nt.AdamW([])\nt.Trainer?\na, b = !ls\nx = (1\n!= 2)\n%time y = 1"
    sources = ["%%bash\nls -l |", "!pip install \\\n  x\nimport transformers as t", "def (", last]
    cells = [{"cell_type": "code", "outputs": [], "source": text.splitlines(True)} for text in sources]
    text = json.dumps({"cells": [{"cell_type": "markdown", "source": "t.AdamW"}, *cells]}, indent=1)
    (scratch.root / "run.ipynb").write_text(text)
    document = upgrade(scratch, "run.ipynb").document
    (found,) = document["breaks"]
    assert (found["cell"], found["line_in_cell"], text.splitlines()[found["line"] - 1].strip()) == (
        5,
        2,
        r'"t.AdamW([])\n",',
    )
    assert [each.partition(":")[0] for each in document["not_read"]] == ["run.ipynb, cell 4"]


def test_the_forecast_has_silent_ones_first_and_marks_what_the_project_touches(scratch):
    (scratch.root / "a.py").write_text("from transformers import TrainingArguments as A\nA(evaluation_strategy='no')")
    cases = upgrade(scratch).document["cases"]
    effects = [each["effect"] for each in cases]
    assert sorted(set(effects), key=effects.index) == ["turns_silent", "starts_failing", "fix_stops", "fixed"]
    touched = {each["case"]: each["touched"] for each in cases}
    assert (touched["trainer_evaluation_strategy_removed"], touched["transformers_adamw_removed"]) == (True, False)
    assert "law" in {each["kind"] for each in cases}


@pytest.mark.parametrize("old", ["2024-12", "transformers4"])
def test_the_forecast_is_what_the_runs_recorded(tmp_path, old):
    corpus = Corpus()
    found = scan(read_side("", old, corpus), read_side("", "latest", corpus), [tmp_path], corpus).cases
    foretold = {(f"{each.case}:{name}", each.effect) for each in found for name in each.variants}
    before, after = (
        {r.id: r for folder in ("results", "laws") for r in read_run(BUILT_IN / f"ci/{folder}/{name}.json").results}
        for name in (old, "latest")
    )
    pairs = ((before[cell], new) for cell, new in after.items() if cell in before)
    recorded = {(new.id, effect_of(new.role, old.outcome, new.outcome)) for old, new in pairs}
    assert foretold == {(cell, effect) for cell, effect in recorded if effect} != set()


def test_a_library_with_no_exact_version_or_beyond_the_index_is_named(scratch):
    (scratch.root / "a.py").write_text("from peft import prepare_model_for_int8_training\nimport transformers")
    (scratch.root / "old.txt").write_text("transformers==4.47.1\npeft>=0.2")
    (scratch.root / "new.txt").write_text("transformers==99.0\npeft==0.22.0")
    done = upgrade(scratch, old="old.txt", new="new.txt")
    assert (done.returncode, done.document["breaks"]) == (0, [])
    assert ["peft was not checked" in done.document["remarks"][0], "99.0" in done.document["remarks"][1]] == [True] * 2
    assert "transformers_adamw_removed" in [each["case"] for each in done.document["cases"]]


def test_a_scan_that_could_check_nothing_is_no_pass(scratch):
    (scratch.root / "a.py").write_text("import torch\n" + BROKEN)
    (scratch.root / "b.py").write_text("def (")
    (scratch.root / "pins.txt").write_text("torch==2.5.1\ntransformers>=4.30")
    assert [upgrade(scratch, "a.py", old="pins.txt").returncode, upgrade(scratch, "b.py").returncode] == [3, 3]


def test_bad_input(scratch):
    (scratch.root / "pins.txt").write_text("flask==3.0")
    (scratch.root / "mine.json").write_text("{}")
    sides = ("upgrade", "--old", "2024-12", "--new")
    scratch.refuses(*sides, "latest", "nowhere", corpus=False, says="nowhere: there is no such file")
    scratch.refuses(*sides, "lates", corpus=False, says="Did you mean 'latest'?")
    scratch.refuses(*sides, "pins.txt", corpus=False, says="do not both pin any library", code=3)
    scratch.refuses(*sides, "latest", "--json", "mine.json", corpus=False, says="mine.json: is not a file as")


def test_the_projects_text_stays_text_in_markdown_and_in_annotations(scratch):
    comment = AWKWARD.replace("\x00", "")
    (scratch.root / "a,b\n::error::c.py").write_text(f"from transformers import AdamW  # {comment}")
    for _ in range(2):  # It replaces its own reports.
        options = ("--annotations", "--markdown", "report.md", "--json", "report.json")
        done = scratch.cli("upgrade", "--old", "2024-12", "--new", "latest", *options, corpus=False)
    annotation, stop, *_, resume = done.stdout.splitlines()
    assert resume == f"::{stop.removeprefix('::stop-commands::')}::"
    assert annotation.startswith(
        "::error file=a%2Cb%0A%3A%3Aerror%3A%3Ac.py,line=1,title=Breaks with transformers 4.50"
    )
    page = MarkdownIt("commonmark").enable("table").render((scratch.root / "report.md").read_text())
    assert (page.count("<td>"), "<script>" in page, "\x1b" in page + done.stdout) == (3, False, False)
