"""The commands that need no torch. This file also runs on Windows and macOS, and so uses nothing of conftest.py."""

import json
import os
import subprocess
import sys

import pytest
from made_up import write_recording

from torchrepro.corpus.cases import BUILT_IN

ADAMW = "from transformers import AdamW  # für Ω\n"
LOG = "ImportError: cannot import name 'AdamW' from 'transformers' (C:\\venv\\Lib\\transformers\\__init__.py)\r\n"
RESULTS = BUILT_IN / "ci" / "results"
# On Linux, what Windows lacks is taken away, and any text that is read or written in the locale's encoding is an error.
WITHOUT_POSIX = """
import os, signal, socket, sys, asyncio, ctypes, filelock, psutil, rich.console, subprocess, tarfile, uuid
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios"]))
for module, names in ((os, "fork getuid killpg pwrite sched_getaffinity sysconf uname"), (signal, "SIGHUP SIGKILL")):
    for name in names.split():
        vars(module).pop(name, None)
from torchrepro.cli import main
main()
"""
STRICT = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning", "-c", WITHOUT_POSIX]


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, code=0):
        start = STRICT if sys.platform == "linux" else ["-m", "torchrepro"]
        variables = os.environ | {"TORCHREPRO_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, *start, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, cwd=tmp_path, env=variables, stdin=subprocess.DEVNULL)
        assert (done.returncode, b"Traceback" in done.stderr) == (code, False), done.stderr.decode(errors="replace")
        return done.stdout.decode(errors="replace")

    return run


def test_list_and_show(cli):
    assert "unfreeze_after_forward" in cli("list")
    assert "def broken():" in cli("show", "unfreeze_after_forward")
    assert "def law(" in cli("show", "adapter_name_does_not_matter")


def test_diagnose(cli, tmp_path):
    (tmp_path / "train.log").write_text(LOG, encoding="utf-16")
    answer = json.loads(cli("diagnose", tmp_path / "train.log", "--json", "-"))
    assert answer["api_changes"][0]["removed_in"] == "4.50.0"
    assert "freeze_module_attribute_noop" in cli("diagnose", "frozen layer still changes")


def test_upgrade_from_a_virtualenv(cli, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "train.py").write_text(ADAMW, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    installed = next((tmp_path / "env").rglob("site-packages")) / "transformers-4.47.1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: transformers\nVersion: 4.47.1\n")
    for _ in range(2):  # The second time, it replaces its own files.
        cli("upgrade", "--old", "env", "--new", "latest", "--json", "a.json", "--markdown", "a.md", code=1)
    [found] = json.loads((tmp_path / "a.json").read_bytes())["breaks"]
    assert (found["file"], found["removed_in"]) == ("project/train.py", "4.50.0")


def test_diff_and_report(cli, tmp_path):
    assert "kbit_prep_drops_input_hook" in cli("diff", RESULTS / "transformers4.json", RESULTS / "latest.json", code=1)
    cli("report", RESULTS / "latest.json", BUILT_IN / "ci" / "laws" / "latest.json", "--out", "site")
    assert "\\" not in "".join(path.name for path in (tmp_path / "site").rglob("*"))
    assert b'href="cases/unfreeze_after_forward.html"' in (tmp_path / "site" / "index.html").read_bytes()


def test_two_recordings(cli, tmp_path):
    write_recording(tmp_path / "old.json")
    write_recording(tmp_path / "new.json", trains=False)
    answer = cli("compare", "--old", "old.json", "--new", "new.json", "--json", "-", "--html", "a.html", code=1)
    assert json.loads(answer)["differences"][0]["kind"] == "parameters"
