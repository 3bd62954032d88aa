"""The reports of a comparison, from recordings that are made up."""

import json

import pytest
from made_up import AWKWARD, write_recording
from markdown_it import MarkdownIt


def compare(scratch, old, new, *options):
    write_recording(scratch.root / "old.json", **old)
    write_recording(scratch.root / "new.json", **new)
    return scratch.cli("compare", "--old", "old.json", "--new", "new.json", *options, corpus=False)


def test_names_from_the_users_model_stay_text(scratch):
    done = compare(
        scratch, {"layer": AWKWARD}, {"layer": AWKWARD, "trains": False}, "--markdown", "-", "--html", "p.html"
    )
    rendered = MarkdownIt("gfm-like", {"linkify": False}).render(done.stdout)
    assert (done.returncode, rendered.count("<td>"), "\x1b" in done.text) == (1, 4, False)
    for page in (rendered, (scratch.root / "p.html").read_text()):
        assert ("&lt;script&gt;window.hacked" in page, "<script>" in page, "<a " in page) == (True, False, False)


@pytest.mark.parametrize(
    ("before", "after", "used", "cases"),
    [
        ("2.1.4", "2.2.0", ["lightning", "transformers"], ["lightning_fit_keeps_eval_mode"]),
        ("2.2.0", "2.1.4", ["lightning", "transformers"], ["lightning_fit_keeps_eval_mode"]),
        ("2.2.0", "2.3.0", ["lightning", "transformers"], []),  # The case is the same on both sides.
        ("2.1.4", "2.2.0", ["transformers"], []),  # Lightning is only installed.
    ],
)
def test_a_case_is_named_only_if_it_changes_with_this_upgrade(scratch, before, after, used, cases):
    old, new = (
        {"packages": {"lightning": each, "transformers": "4.40.0"}, "libraries": used} for each in (before, after)
    )
    [difference] = json.loads(compare(scratch, old, new | {"train_mode": False}, "--json", "-").stdout)["differences"]
    assert (difference["kind"], [each["case"] for each in difference["cases"]]) == ("mode", cases)
    assert [each["side"] for each in difference["cases"]] == ["old" if before > after else "new"] * len(cases)
