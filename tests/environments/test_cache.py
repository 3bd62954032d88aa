"""The cache's size limit."""

import subprocess

import pytest
from conftest import eventually, waiting_for


@pytest.fixture
def three(scratch, index):
    """Environments of 8 MB each. uv would store equal files once."""
    for number in "123":
        index.publish(f"big{number}", "1.0", "2020-01-01", "#" + number * 8 * 2**20)
    scratch.simple_case()
    scratch.matrix(**{f"e{number}": ("2020-01-01", f"big{number}") for number in "123"})


def cached(scratch):
    return [line.split()[2].rstrip(":") for line in scratch.cli("cache", corpus=False).stdout.splitlines()[1:]]


def megabytes(scratch):
    return int(subprocess.check_output(["du", "-sm", scratch.cache]).split()[0])


def test_the_least_recently_used_goes_with_uvs_copy_of_it(scratch, three):
    scratch.variables["TORCHREPRO_CACHE_LIMIT"] = "20MB"
    for name in ("e1", "e2", "e1", "e3"):
        assert scratch.cli("python", name).returncode == 0
    assert cached(scratch) == ["e3", "e1"]
    assert megabytes(scratch) <= 20
    assert scratch.run(where=("--env", "e2")).returncode == 0


def test_what_eviction_counts_as_freed_is_what_the_disk_shows(scratch, three):
    for name in ("e1", "e2", "e3"):
        scratch.cli("python", name, TORCHREPRO_CACHE_LIMIT="20MB")
    assert int((scratch.cache / "locks/size").read_text()) / 2**20 == pytest.approx(megabytes(scratch), abs=1.5)


def test_what_another_run_is_using_stays(scratch, three, tmp_path):
    started, go = tmp_path / "started", tmp_path / "go"
    wait = f"open({str(started)!r}, 'w')\n{waiting_for(go)}"
    scratch.simple_case(fix=f"{wait}import big1; _expect(2)")
    command = scratch.command("run", "--env", "e1", "--corpus", scratch.root, "--idle-limit", 300)
    with subprocess.Popen(command, env=scratch.variables, stdout=subprocess.DEVNULL) as run:
        try:
            assert eventually(started.exists)
            scratch.cli("python", "e2", TORCHREPRO_CACHE_LIMIT="1MB")
            assert "Kept 1" in scratch.cli("cache", "--clear", corpus=False).stderr
            assert cached(scratch) == ["e1"]
        finally:
            go.touch()
    assert run.returncode == 0


def test_clear_removes_only_what_is_ours(scratch, three):
    scratch.cli("python", "e1")
    mine = [
        scratch.cache / part / "notes.md" for part in ("", "conda", "reports", "uv", "pythons/3.9", "environments/a")
    ]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Mine.")
    scratch.cli("cache", "--clear", corpus=False)
    assert (cached(scratch), megabytes(scratch)) == ([], 1)
    assert [path for path in mine if not path.exists()] == []
    scratch.refuses("cache", corpus=False, says="is not a size", TORCHREPRO_CACHE_LIMIT="lots")


def test_another_programs_folder_is_never_taken_for_the_cache(scratch):
    for folder in ("locks", "uv/archive-v0"):
        (scratch.cache / folder).mkdir(parents=True)
    scratch.refuses("cache", "--clear", corpus=False, says="which is not ours")
    assert (scratch.cache / "uv/archive-v0").exists()
