"""Machines that are loaded, full or locked down."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PYTHON

import torchrepro
from torchrepro.corpus.cases import BUILT_IN


def confine(scratch, mounts, *then):
    """Run the command line with mounts of its own, which nothing else on the machine sees."""
    scratch.launcher = ("unshare", "-Urm", "sh", "-ec", f'{mounts}; exec "$@"', "sh", *then)
    trial = subprocess.run(["env", *scratch.launcher, "true"], capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"needs user namespaces: {trial.stderr}")


def small_disk(folder, megabytes):
    os.makedirs(folder, exist_ok=True)
    return f"mount -t tmpfs -o size={megabytes}m tmpfs {shlex.quote(str(folder))}"


def test_four_times_the_load_gives_no_false_hang(scratch):
    core = str(min(os.sched_getaffinity(0)))
    # With a fifth of one core, this takes four times the idle limit.
    work = "import time\nwhile time.process_time() < 0.4: pass\n_expect(2)"
    scratch.simple_case(fix=work)
    scratch.simple_case("stuck", broken="import time; time.sleep(600)", expect="hangs = true")
    scratch.launcher = ("taskset", "-c", core)
    spin = [*scratch.launcher, sys.executable, "-c", "while True: pass"]
    load = [subprocess.Popen(spin, start_new_session=True) for _ in range(4)]
    try:
        done = scratch.run("simple:fix", "stuck:broken", "--idle-limit", 0.5, "--isolation", "fresh")
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert [result["outcome"] for result in done.results.values()] == ["ok", "hangs"]


def test_a_disk_that_is_full_from_the_start(scratch):
    scratch.simple_case()
    confine(scratch, small_disk(scratch.variables["TMPDIR"], 1))
    scratch.refuses("run", "--python", sys.executable, says="is full", code=3)


def test_a_disk_that_fills_during_a_run_is_no_change_in_behaviour(scratch):
    filler = f"{scratch.variables['TMPDIR']}/filler"
    scratch.simple_case(fix=f"open({filler!r}, 'wb').write(bytes(2**26)); _expect(2)")
    confine(scratch, small_disk(scratch.variables["TMPDIR"], 60))
    done = scratch.run("simple:fix")
    assert (done.returncode, done.results["simple:fix"]["outcome"]) == (3, "error")
    assert "is full" in done.results["simple:fix"]["message"]


@pytest.mark.parametrize("filled", [0, 2**21])
def test_a_cache_that_has_no_room_for_an_install(scratch, index, filled):
    index.publish("big", "1.0", "2020-01-01", "#" + "x" * 2**22)
    scratch.simple_case()
    scratch.matrix(only=("2020-01-01", "big"))
    fill = f"head -c {filled} /dev/zero > {shlex.quote(str(scratch.cache))}/filler"
    confine(scratch, f"{small_disk(scratch.cache, 2)}; {fill}")
    done = scratch.cli("matrix")
    assert (done.returncode, "Traceback" in done.text) == (3, False), done.text
    assert "No space left" in done.text
    assert scratch.leftovers == []


def test_a_full_disk_ends_a_bisection_and_is_no_untestable_step(scratch, index):
    for version in ("1.0", "2.0", "3.0"):
        index.publish("big", version, f"202{version[0]}-01-01", "#" + "x" * 2**23 * (version == "2.0"))
    (scratch.root / "script.py").write_text("import big; assert big.version < '3'")
    confine(scratch, small_disk(scratch.cache, 4))
    search = ["--package", "big", "--from", "1.0", "--to", "3.0", "--python-version", PYTHON]
    done = scratch.refuses("bisect", "script.py", *search, says="the disk is full", code=3, corpus=False)
    assert "big 3.0" in done.stderr


def test_a_kill_for_lack_of_memory_is_no_outcome(scratch, tmp_path):
    """Simulated: the variant counts the kill, in a file that stands in for the kernel's."""
    (counts := tmp_path / "vmstat").write_text("oom_kill 0\n")
    scratch.simple_case(
        fix=f"import os; print('oom_kill 1', file=open({str(counts)!r}, 'a'), flush=True); os.killpg(0, 9)"
    )
    confine(scratch, f"mount --bind {shlex.quote(str(counts))} /proc/vmstat")
    done = scratch.run()
    assert (done.returncode, "ran out of memory" in done.results["simple:fix"]["message"]) == (3, True)


def test_a_read_only_install_and_a_user_who_is_not_root(scratch, locked, tmp_path):
    scratch.simple_case(fix="import os; assert os.getuid() == 1000; _expect(2)")
    scratch.cli("cache", "--clear", corpus=False)
    folders = (
        shlex.quote(str(each)) for each in (Path(torchrepro.__file__).parent, BUILT_IN / "fixtures", scratch.root)
    )
    mounts = "; ".join(f"mount --bind -o ro {folder} {folder}" for folder in folders)
    confine(scratch, f'{mounts}; cd "$PWD"', "unshare", "-U", "--map-user=1000", "--map-group=1000")
    done = scratch.cli("matrix", "--out", tmp_path / "out")
    assert done.returncode == 0, done.text
    scratch.refuses("matrix", says="cannot be written")


def test_a_locked_torch_with_no_wheel_for_this_machine(scratch, index):
    index.publish("torch", "2.5.1", "2020-01-01", tag="py3-none-manylinux2014_s390x")
    scratch.simple_case()
    scratch.matrix(only=("2020-01-01", "torch"))
    index.requests.clear()
    scratch.refuses("run", "--env", "only", says=["torch==2.5.1", "no wheel", "on this machine"], code=3)
    assert [path for path in index.requests if "setuptools" in path] == []


def test_an_endless_file_is_refused_at_the_size_limit(scratch):
    for limit, *arguments in ([64, "diff", "/dev/zero", "/dev/zero"], [16, "bisect", "/dev/zero"]):
        scratch.refuses(*arguments, corpus=False, says=f"larger than the limit of {limit} MiB")
