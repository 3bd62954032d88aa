"""One run, divided among machines and put together again."""

import json
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_laws import add_law, offer

from torchrepro.matrix.shards import divide


@pytest.fixture
def many(scratch):
    for number in range(7):
        scratch.simple_case(f"case{number}")
    offer(scratch, sum="lambda x: x + x", **{f"way{number}": "lambda x: 2 * x" for number in range(5)})
    add_law(scratch)
    add_law(scratch, "doubles_too")


def shard(scratch, which, *arguments, to=None):
    path = scratch.root / (to or f"shards/{which.replace('/', '-')}.json")
    done = scratch.cli("run", "--python", sys.executable, "--shard", which, "--json", path, *arguments)
    assert done.returncode == 0, done.text
    return [f"{each['case']}:{each['variant']}" for each in json.loads(path.read_text())["results"]]


@given(st.dictionaries(st.text(max_size=4), st.integers(0, 100), max_size=60), st.integers(1, 9), st.randoms())
def test_shards_differ_by_at_most_one_piece_in_any_order_of_the_pieces(seconds, count, random):
    shards = divide(seconds, count)
    loads = [sum(seconds[name] for name in seconds if shards[name] == index) for index in range(1, count + 1)]
    assert sum(loads) == sum(seconds.values())
    assert max(loads) - min(loads) <= max(seconds.values(), default=0)
    assert divide(dict(random.sample(list(seconds.items()), len(seconds))), count) == shards


def test_three_shards_give_the_whole_run(scratch, many):
    named = [*(f"case{number}" for number in range(7)), "toys"]
    whole = scratch.run(*named)
    (scratch.root / "whole.json").write_text(whole.stdout)
    parts = [shard(scratch, f"{index}/3", *named) for index in (1, 2, 3)]
    assert sorted(name for part in parts for name in part) == sorted(whole.results)
    assert min(map(len, parts)) >= 8
    assert "0 changed, 0 reworded, 26 the same, 0 not compared." in scratch.cli("diff", "whole.json", "shards").stdout
    summaries = []
    for source in ("whole.json", "shards"):
        assert "7 of 7" in scratch.cli("report", source, "--out", "site").stderr
        summaries.append((scratch.root / "site" / "summary.md").read_text())
    assert summaries[0] == summaries[1]


def test_a_long_case_gets_a_shard_to_itself(scratch, many):
    (scratch.root / "ci").mkdir()
    (scratch.root / "ci" / "durations.json").write_text('{"schema": 1, "seconds": {"case4:fix": 60}}')
    assert shard(scratch, "1/2") == ["case4:broken", "case4:fix"]


def test_a_missing_repeated_or_mismatched_shard_is_named(scratch, many):
    shard(scratch, "1/3")
    shard(scratch, "3/3")
    scratch.refuses("report", "shards", says="shard 2/3 is missing")
    scratch.refuses("diff", "shards/1-3.json", "shards", says="shards 2/3, 3/3 are missing")
    shard(scratch, "2/3", "case1", "case2")
    scratch.refuses("report", "shards", says=["2-3.json does not go with", "divide different cells"])
    shard(scratch, "2/4", to="shards/2-3.json")
    scratch.refuses("report", "shards", says="one of 4 shards, and not of 3")
    shard(scratch, "2/3")
    path = scratch.root / "shards" / "2-3.json"
    (scratch.root / "again.json").write_text(text := path.read_text())
    scratch.refuses("report", "shards", "again.json", says=["shard 2/3 is there twice", "again.json"])
    path.write_text(text.replace('"pytest": "', '"pytest": "1'))
    scratch.refuses("report", "shards", says="another version of pytest")
    scratch.simple_case("case0", fix="_expect(1 + 1)")
    shard(scratch, "2/3")
    scratch.refuses("report", "shards", says="Run both with the same corpus")


def test_two_partial_runs_of_one_environment_give_one_headline(scratch, many):
    for name, cases in (("a", ["case0", "case1"]), ("b", ["case1", "case2"])):
        (scratch.root / f"{name}.json").write_text(scratch.run(*cases).stdout)
    assert "3 of 3 cases" in scratch.cli("report", "a.json", "b.json").stderr
    scratch.simple_case("case1", broken="_expect(2)")
    (scratch.root / "b.json").write_text(scratch.run("case1", "case2").stdout)
    scratch.cli("report", "a.json", "b.json")
    assert "custom (2)" in (scratch.root / "torchrepro-site" / "summary.md").read_text()


def test_the_shards_of_a_matrix_share_a_folder_even_if_one_is_empty(scratch, locked):
    done = [scratch.cli("matrix", "--shard", f"{index}/2") for index in (1, 2)]
    assert [each.returncode for each in done] == [0, 0], done[1].text
    assert "No cell falls to this shard." in done[1].stdout
    assert scratch.written("old.shard-2-of-2")["results"] == []
    assert "On new, these still fail: 0 of 1" in scratch.cli("report", "torchrepro-results").stderr
    scratch.refuses("diff", "torchrepro-results", "torchrepro-results", says="more than one run: new, old")
    scratch.refuses("matrix", "--shard", "1/2", "--record", says="needs a whole run")
    for path in scratch.root.glob("torchrepro-results/*.json"):
        (folder := scratch.root / path.name.partition(".")[0]).mkdir(exist_ok=True)
        path.rename(folder / path.name)
    command = scratch.cli("diff", "./old", "./new").stdout.partition("    torchrepro ")[2].splitlines()[0]
    assert "toylib 2.0" in scratch.cli(*shlex.split(command), "--repeat", 1, corpus=False).stdout


def test_a_shard_that_could_not_build_its_environment_is_no_pass(scratch, locked):
    assert scratch.cli("matrix", "--env", "new", "--shard", "1/2").returncode == 0
    nowhere = {"TORCHREPRO_CACHE": str(scratch.root / "other"), "UV_OFFLINE": "1", "UV_DEFAULT_INDEX": "file:///none"}
    assert scratch.cli("matrix", "--env", "new", "--shard", "2/2", **nowhere).returncode == 3
    scratch.cli("report", "torchrepro-results")
    assert "`new` could not run" in (scratch.root / "torchrepro-site" / "summary.md").read_text()


@pytest.mark.parametrize("text", ["0/3", "4/3", "2", "", "a/b", "1/257", "-1/2"])
def test_a_shard_that_cannot_be(scratch, text):
    scratch.simple_case()
    scratch.refuses("run", f"--shard={text}", says="is not I/N, such as 2/3")
