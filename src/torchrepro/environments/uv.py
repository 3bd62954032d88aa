"""Call uv, so that no setting outside the user's choice of index changes what it resolves or installs."""

import contextlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

import tomli_w
from uv import find_uv_bin

from torchrepro.environments.cache_folders import cache_folder, use_lock
from torchrepro.environments.index_settings import access, keeping_pages
from torchrepro.errors import BadInput, CouldNotRun, MachineFault
from torchrepro.system.subprocesses import run_program

# How to reach an index. The rest (UV_OFFLINE, UV_EXCLUDE_NEWER, UV_CONSTRAINT...) would silently give other versions.
_KEPT = re.compile(
    "UV_(CONCURRENT_|CREDENTIALS_|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|HTTP_|INDEX|INSECURE_HOST|KEYRING_PROVIDER"
    "|NATIVE_TLS|PYTHON_INSTALL_DIR|SYSTEM_CERTS)"
)


def run_uv(*arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    variables = {
        name: value
        for name, value in os.environ.items()
        if _KEPT.match(name) or not name.startswith(("UV_", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"))
    }
    reaching = keeping_pages(access()) if arguments[:2] == ("pip", "compile") else access()
    settings = tomli_w.dumps(reaching.model_dump(by_alias=True, exclude_defaults=True))
    # Beside the environments, so that they share their files with it by hard links.
    cache = cache_folder("uv")
    options = ["--cache-dir", str(cache), "--no-python-downloads", "--no-progress", "--color", "never"]
    # A file with no name, as it can hold passwords. Given one, uv reads no other, not even a project's.
    with tempfile.TemporaryFile(buffering=0) as file, contextlib.closing(use_lock("uv")) as lock, lock.read_lock():
        os.pwrite(file.fileno(), settings.encode(), 0)
        command = [find_uv_bin(), "--config-file", f"/dev/fd/{file.fileno()}", *options, *arguments]
        # Variables can hold relative paths, but the search for a Python must not find a project's .venv.
        folder = "/" if arguments[0] == "python" else None
        answer = run_program(command, input=stdin, env=variables, pass_fds=[file.fileno()], cwd=folder)
    answer.stderr = re.sub(r"://\S*@", "://****@", answer.stderr)  # uv quotes an address that it cannot read.
    if "Failed to parse: /dev/fd/" in answer.stderr:
        cause = answer.stderr.partition("|")[2].rstrip()
        raise BadInput(f"uv refuses this index setting from your uv.toml or pip.conf:{cause}")
    return answer


def forget(packages: list[str]) -> None:
    answer = run_uv("cache", "clean", "--", *packages)
    if answer.returncode:
        raise failure(f"{', '.join(packages)} could not be removed from the cache", answer)


def failure(what: str, answer: subprocess.CompletedProcess[str]) -> CouldNotRun:
    cause = answer.stderr[max(answer.stderr.find("error:"), 0) :].strip()
    if re.search(
        "error sending request|HTTP status (server error|client error .429)|network timeout|Request failed", cause
    ):
        return MachineFault(f"{what}, because the package index did not answer. uv says:\n{cause}")
    if re.search("401 Unauthorized|403 Forbidden", cause):
        return MachineFault(f"{what}, because a package index refused us. Check your credentials. uv says:\n{cause}")
    if "No space left on device" in cause or "Disk quota exceeded" in cause:
        return MachineFault(
            f"{what}, because the disk is full. Free some space, or move TORCHREPRO_CACHE. uv says:\n{cause}"
        )
    return CouldNotRun(f"{what}. uv says:\n{cause}")
