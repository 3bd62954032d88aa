"""macOS and Windows, simulated on Linux. test_portable.py also runs on the real systems."""

import shlex
import signal
import sys

import pytest
from conftest import eventually
from toy_laws import add_law, offer, run_laws

from torchrepro.corpus.cases import Corpus
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.environments.uv import run_uv

ASLEEP = "import time; time.sleep(600)"
# As docs/reference.md lists them. Each other environment has a pin with no wheel for that platform.
LOCKS = {
    "aarch64-apple-darwin": ["2023-04", "2023-09", "lightning1", "2025-12", "transformers4", "latest"],
    "aarch64-manylinux_2_28": ["lightning1", "2025-06", "2025-12", "transformers4", "latest"],
}


def pretend(scratch, platform):
    """Only the host is told so. It then has the target do all that it would do there."""
    imports = "import sys, psutil, requests, torchrepro.cli, torchrepro.matrix.one_environment"
    start = f"{imports}; sys.platform = {platform!r}; del sys.argv[1:4]; torchrepro.cli.main()"
    scratch.launcher = (sys.executable, "-c", start)


@pytest.fixture
def mac(scratch):
    pretend(scratch, "darwin")
    return scratch


def test_every_outcome_is_told_without_proc(mac):
    daemon = "import subprocess, time; subprocess.Popen(['sleep', '600'], start_new_session=True); time.sleep(0.5)"
    bodies = {
        "works": ("import time\nwhile time.process_time() < 1.5: pass\n_expect(2)", "ok", ""),
        "wrong": ("_expect(3)", "wrong", "not two"),
        "crashes": ("import os; os.abort()", "crashes", "SIGABRT"),
        "sleeps": (ASLEEP, "hangs", "asleep"),
        "spins": ("import os\nos.fork()\nwhile True: pass", "hangs", "still computing"),
        "grows": (f"block = b'x' * 2**28; {ASLEEP}", "crashes", "GB of memory"),
        "orphans": (f"import os\nif not os.fork(): {ASLEEP}\n_expect(2)", "error", "left 1 process"),
        "leaves": (f"{daemon}; _expect(2)", "error", "left 1 process"),
    }
    for name, (body, *_) in bodies.items():
        mac.simple_case(name, fix=body)
    limits = ["--idle-limit", 1, "--cpu-limit", 2, "--memory-limit", 0.2]
    results = mac.run(*(f"{name}:fix" for name in bodies), *limits).results
    for name, (_, outcome, words) in bodies.items():
        assert (results[f"{name}:fix"]["outcome"], words in results[f"{name}:fix"]["message"]) == (outcome, True), name
    assert eventually(lambda: mac.processes == [])
    assert mac.leftovers == []


def test_a_variant_and_a_law_are_no_forks(mac):
    is_new = "'\\0variant\\0' in open('/proc/self/cmdline').read()"
    mac.simple_case(fix=f"import warnings; warnings.warn('seen'); _expect(2 * ({is_new}))")
    offer(mac, sum=f"lambda x: 2 * x * ({is_new})")
    add_law(mac)
    assert mac.run("simple").returncode == 0
    assert run_laws(mac).statuses == {"doubles:doubler-sum": "holds"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_host(mac, tmp_path, number):
    mac.simple_case(fix=f"import os; os.fork(); open({str(tmp_path / 'started')!r}, 'w'); {ASLEEP}")
    with mac.start("run", "simple:fix", "--python", sys.executable) as host:
        assert eventually((tmp_path / "started").exists)
        host.send_signal(number)
    assert eventually(lambda: mac.processes == [])


def test_bisect_without_proc(mac, toylib):
    (mac.root / "script.py").write_text("import toylib; toylib.add()")
    search = ["--package", "toylib", "--from", "1.0", "--to", "2.0", "--python-version", "3.11", "--repeat", "1"]
    for target in (["simple"], ["script.py"], ["--", "python", "script.py"]):
        done = mac.cli("bisect", *search, *target)
        assert (done.returncode, "toylib 2.0" in done.stdout) == (0, True), done.text


@pytest.mark.parametrize("line", ["run", "matrix", "matrix --cross a=1", "bisect simple", "probe simple"])
def test_windows_refuses_to_run_cases_before_any_work(scratch, index, line):
    scratch.simple_case()
    pretend(scratch, "win32")
    scratch.refuses(*shlex.split(line), says="needs Linux or macOS", code=125 if "probe" in line else 3)
    assert index.requests == []


@pytest.mark.thorough
@pytest.mark.torch
def test_real_cases_without_proc(scratch):
    scratch.use_real_cache()
    python = scratch.cli("python", "latest", corpus=False).stdout.strip()
    pretend(scratch, "darwin")
    cases = [
        "workers_dataset_rng_copied",
        "ddp_uneven_inputs_hang",
        "compile_ignores_unfreezing",
        "checkpoint_before_lora",
    ]
    done = scratch.cli("run", "--python", python, *(f"{case}:broken" for case in cases), corpus=False)
    assert "4 as expected." in done.stdout, done.text


@pytest.mark.thorough
@pytest.mark.parametrize(("platform", "names"), LOCKS.items())
def test_the_locks_have_wheels_for_the_platform(monkeypatch, platform, names):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    matrix, without = MatrixFile(Corpus()), {}
    for lock in map(matrix.lock, names):
        python = ["--python", sys.executable, "--python-version", f"{lock.python}.99"]
        options = ["--python-platform", platform, "--only-binary=:all:", "--no-binary=lit"]
        answer = run_uv("pip", "compile", "-", *python, *options, stdin=lock.text)
        without |= {lock.spec.name: answer.stderr} if answer.returncode else {}
    assert without == {}
