"""The dashboard's files, the summary, and diff."""

import json
import re

import jsonschema
import pytest
from made_up import AWKWARD, OK, write_run
from markdown_it import MarkdownIt

from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.corpus.outcomes import Kind, Outcome


def report(scratch, *arguments, **options):
    done = scratch.cli("report", *arguments, "--out", "site", **options)
    assert done.returncode == 0, done.text
    return lambda name: (scratch.root / "site" / name).read_text()


def test_the_report_of_the_recorded_results(scratch):
    read = report(scratch, corpus=False)
    regressions, _, stopped = (
        read("summary.md").partition("### Live regressions")[2].partition("### Fixes that stopped")
    )
    assert "`kbit_prep_drops_input_hook:broken` on `transformers4`" in regressions
    assert "`alternate_frozen_layers:two_optimizers`" in stopped
    assert json.loads(read("badge.json")).keys() == {"schemaVersion", "label", "message", "color"}
    pages = list((scratch.root / "site").rglob("*.html"))
    assert {path.stem for path in pages if path.parent.name == "cases"} == set(Corpus().cases)
    for path in pages:
        loaded = re.findall(r'<(?:script|link|img|a)\b[^>]*(?:src|href)="(?!data:|http|#)([^"#?]*)', path.read_text())
        assert loaded
        assert [name for name in loaded if not (path.parent / name).is_file()] == []
    schema = json.loads(read("results.schema.json"))
    record = json.loads((BUILT_IN / "ci/results/latest.json").read_text())
    jsonschema.validate(record, schema)
    record["results"][0]["outcome"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record, schema)


def test_the_site_can_be_written_over_itself(scratch):
    scratch.simple_case()
    for name in ("first", "second"):
        assert name in report(scratch, write_run(scratch, name))("upgrade-data.js")


def test_awkward_text_stays_text_in_html_and_markdown(scratch):
    scratch.simple_case()
    path = write_run(scratch, "run", {"simple:broken": Outcome(Kind.RAISES, f"ValueError: {AWKWARD}")})
    path.write_text(path.read_text().replace('"name": "run"', f'"name": {json.dumps(AWKWARD)}'))
    read = report(scratch, path)
    rendered = MarkdownIt("commonmark").enable("table").render(read("summary.md"))
    for page in (read("index.html"), read("cases/simple.html"), rendered):
        assert "&lt;script&gt;window.hacked=1&lt;/script&gt; a|b" in page
        assert "<script>window" not in page
        assert 'href="http://example.com' not in page
        assert not set(page) & set("\x1b\x00\x07")
    assert rendered.count("<td>") == 3 + 2


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda text: text[: len(text) // 2], "is cut short"),
        (lambda text: "[1]", "is not a results file"),
        (lambda text: '{"schema": 1, "cases": []}', "'environment' is missing"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "Upgrade torchrepro"),
        (lambda text: text.replace('"simple"', '"../../x"'), "results[0].case"),
    ],
)
def test_a_bad_results_file_gets_a_clear_message(scratch, spoil, says):
    scratch.simple_case()
    path = write_run(scratch, "run")
    path.write_text(spoil(path.read_text()))
    scratch.refuses("report", path, says=["run.json", says])
    scratch.refuses("diff", path, path, says=["run.json", says])


def test_a_file_with_only_the_keys_of_the_contract_and_an_unknown_case(scratch):
    scratch.simple_case()
    result = {
        "case": "other",
        "variant": "broken",
        "role": "broken",
        "outcome": "wrong",
        "message": "m",
        "verdict": "expected",
    }
    document = {"schema": 1, "environment": {"name": "x", "python": "3.9", "packages": {}}, "results": [result]}
    (scratch.root / "x.json").write_text(json.dumps(document), encoding="utf-16")
    assert ">reproduces<" in report(scratch, "x.json")("cases/other.html")


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (OK, "2 changed"),
        (Outcome(Kind.SKIPPED, "no"), "nothing ran"),
        (Outcome(Kind.ERROR, "no"), "2 could not be judged"),
    ],
)
def test_the_badge_is_green_only_for_a_pass(scratch, outcome, message):
    scratch.simple_case()
    fix = Outcome(Kind.HANGS) if outcome == OK else outcome
    badge = json.loads(
        report(scratch, write_run(scratch, "run", {"simple:broken": outcome, "simple:fix": fix}))("badge.json")
    )
    assert badge["message"] == message
    assert "green" not in badge["color"]


def test_past_nightly_runs_are_history_and_not_columns(scratch):
    scratch.simple_case()
    days = ["2020-01-01", "2020-01-02", "2020-01-03"]
    files = [
        write_run(scratch, f"nightly-{day}", {"simple:broken": OK} if day == days[0] else {}, date=day) for day in days
    ]
    read = report(scratch, *files)
    assert re.findall(r'<th scope="col">(nightly[\w-]+)', read("index.html")) == ["nightly-2020-01-03"]
    assert re.findall(r'<th scope="row">(.*?)<', read("cases/simple.html"))[:2] == [
        "nightly-2020-01-01",
        "nightly-2020-01-02, nightly-2020-01-03",
    ]


def test_diff_tells_changes_from_rewording_and_from_skips(scratch):
    outcomes = {
        "fixed": OK,
        "reworded": Outcome(Kind.RAISES, "ZeroDivisionError: you may never divide by zero, sorry"),
        "other": Outcome(Kind.RAISES, "ZeroDivisionError: modulo nothing"),
        "skipped": Outcome(Kind.SKIPPED, "no"),
    }
    for name in outcomes:
        scratch.simple_case(name)
    old = write_run(scratch, "old", packages={"peft": "1.0", "same": "1"})
    new = write_run(scratch, "new", {f"{n}:broken": o for n, o in outcomes.items()}, {"peft": "2.0", "same": "1"})
    done = scratch.cli("diff", old.name, new.name)
    sections = {part.splitlines()[0]: re.findall(r"^  (\S+?):", part, re.M) for part in done.stdout.split("\n\n")}
    assert sections == {
        "Packages that differ:": ["peft"],
        "Changed:": ["fixed", "other"],
        "Only reworded:": ["reworded"],
        "Not compared:": ["skipped"],
        "2 changed, 1 reworded, 4 the same, 1 not compared.": [],
    }
    assert "torchrepro bisect fixed:broken --old old.json --new new.json" in done.stdout
    assert (done.returncode, scratch.cli("diff", old, old).returncode) == (1, 0)
