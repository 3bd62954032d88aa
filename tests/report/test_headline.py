"""Each count of the headline means what a reader will take it to mean."""

from made_up import BOOM, OK, write_run

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.report.headline import headline
from torchrepro.report.overview import Overview
from torchrepro.results.files import read_runs

SKIPPED, WRONG = Outcome(Kind.SKIPPED, "no"), Outcome(Kind.WRONG, "sum: not two")


def headline_of(scratch, *paths):
    return headline(Overview(read_runs(paths), Corpus(scratch.root)))


def test_cases_are_counted_by_kind_however_they_fail(scratch):
    kinds = {"live": "defect", "fixed": "defect", "skips": "defect", "silent": "mistake", "other": "change"}
    for name, kind in kinds.items():
        scratch.simple_case(name, head=f'requires = []\nkind = "{kind}"')
    scratch.simple_case("imitated", head='requires = []\nkind = "defect"\nstand_in = "A toy."')
    outcomes = {"fixed": OK, "skips": SKIPPED, "silent": WRONG, "other": Outcome(Kind.HANGS)}
    assert headline_of(scratch, write_run(scratch, "latest", {f"{n}:broken": o for n, o in outcomes.items()})) == (
        "On latest, these still fail: 1 of 2 library defects, 1 of 1 deliberate change and 1 of 1 user's mistake. "
        "Of those 3, 1 gives a wrong result without an error. "
        "That leaves out 2 more cases that did not run there, or only with a stand-in."
    )


def test_no_count_is_claimed_where_nothing_ran(scratch):
    scratch.simple_case()
    for outcome in (SKIPPED, Outcome(Kind.ERROR, "no")):
        path = write_run(scratch, "latest", {"simple:broken": outcome, "simple:fix": outcome})
        assert headline_of(scratch, path) == "No case could be judged on latest."


def test_advice_is_wrong_only_if_given_and_seen_to_fail_on_its_own_versions_and_counts_once(scratch):
    given = 'from_thread = true\ngiven_for = "lib<2"'
    # Each piece, and what it gave on lib 1 and on lib 2.
    pieces = {
        "wrong": (f'{given}\nadvice_id = "one reply"', BOOM, BOOM),
        "again": (f'{given}\nadvice_id = "one reply"', BOOM, BOOM),
        "stopped": (given, OK, BOOM),
        "untried": (given, SKIPPED, BOOM),
        "ours": ("", BOOM, BOOM),
        "unlinked": (given, BOOM, BOOM),
    }
    for name, (keys, *_) in pieces.items():
        path = scratch.simple_case(name, head='requires = ["lib"]')
        link = '"A thread"' + ', url = "https://example.com"' * (name != "unlinked")
        path.write_text(path.read_text().replace('"A thread"', link) + keys)
    paths = [
        write_run(
            scratch, name, {f"{n}:fix": piece[at] for n, piece in pieces.items()}, {"lib": str(at)}, f"202{at}-01-01"
        )
        for at, name in ((1, "old"), (2, "latest"))
    ]
    assert headline_of(scratch, *paths).endswith(
        "1 piece of advice from the threads fails on the versions for which it was given. "
        "1 piece of advice worked on the versions for which it was given, but not on latest."
    )
