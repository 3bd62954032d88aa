"""Entry points for people and CI. The logic lives in the package."""

import json
import subprocess
import sys
from pathlib import Path

import nox

nox.options.sessions = ["tests", "lint", "types"]
nox.options.default_venv_backend = "uv|venv"
nox.options.reuse_venv = "yes"

PROJECT = nox.project.load_toml("pyproject.toml")


def install(session: nox.Session, *groups: str) -> None:
    session.install("--editable", ".", *nox.project.dependency_groups(PROJECT, *groups))


def torchrepro(session: nox.Session, *arguments: str) -> None:
    install(session)
    code = subprocess.call([f"{session.bin}/torchrepro", *arguments, *session.posargs])
    if code:
        # nox would reduce it to 1, which here means that behaviour changed.
        raise SystemExit(code)


@nox.session
def matrix(session: nox.Session) -> None:
    """Run the cases and the laws in every environment. Takes the options of `torchrepro matrix`."""
    torchrepro(session, "matrix")


@nox.session
def lock(session: nox.Session) -> None:
    """Rewrite ci/locks/ from ci/matrix.toml and the case files."""
    torchrepro(session, "lock")


@nox.session
def index(session: nox.Session) -> None:
    """Add the newest releases to the API index in ci/api/."""
    torchrepro(session, "index")


@nox.session
def confirm_index(session: nox.Session) -> None:
    """Check random entries of the API index on the real releases."""
    install(session)
    session.run("python", "scripts/api_index/confirm.py", *session.posargs)


@nox.session
def report(session: nox.Session) -> None:
    """Build the dashboard, from ci/results/ unless results are named."""
    torchrepro(session, "report")


@nox.session
def nightly(session: nox.Session) -> None:
    """Run today's newest releases, compare them with latest, and bisect what changed."""
    torchrepro(session, "nightly")


@nox.session
def upstream(session: nox.Session) -> None:
    """Run the default branches of the libraries, and compare them with latest."""
    torchrepro(session, "nightly", "--upstream")


@nox.session
def gpu(session: nox.Session) -> None:
    """Run the GPU cases, and the cases of two ranks on NCCL. Fails with fewer than two GPUs."""
    torchrepro(session, "matrix", "--env=2023-09", "--env=latest", "--device=cuda", "--require-gpus=2")


@nox.session
def boundaries(session: nox.Session) -> None:
    """Build both sides of every proved boundary again, and check them."""
    torchrepro(session, "boundaries")


@nox.session
def audit(session: nox.Session) -> None:
    """Check the corpus: every check and law can fail, outcomes are steady, and no fix passes without training."""
    install(session, "test")
    session.run("pytest", "tests/fixtures/test_checks.py")
    torchrepro(session, "audit")


@nox.session
def bench(session: nox.Session) -> None:
    """Measure the figures of docs/figures.md, or the parts named."""
    install(session)
    session.run("python", "scripts/bench", *session.posargs)


@nox.session
def mutants(session: nox.Session) -> None:
    """Put one-line bugs into copies of the libraries, and count those that the cases and the laws catch."""
    install(session, "mutants")
    session.run("python", "scripts/mutants", *session.posargs)


@nox.session
def changed_since(session: nox.Session) -> None:
    """Edit the tuners of a copy of peft, and see what --changed-since saves, and whether it misses a failure."""
    install(session, "mutants")
    session.run("python", "scripts/mutants/changed_since.py", *session.posargs)


@nox.session
def upgrades(session: nox.Session) -> None:
    """Score `torchrepro compare` on upgrades whose answer is known: changes, rounding, or those named."""
    install(session)
    session.run("python", "scripts/upgrades/score.py", *session.posargs)


@nox.session
def runs(session: nox.Session) -> None:
    """Score `torchrepro diagnose -- COMMAND` on the silent mistakes, their fixes, and healthy trainings."""
    install(session)
    session.run("python", "scripts/runs/score_runs.py", *session.posargs)


@nox.session(python=False)
def environments(session: nox.Session) -> None:
    """Print the names in ci/matrix.toml as JSON."""
    print(json.dumps(list(nox.project.load_toml("ci/matrix.toml")["environments"])))


@nox.session(python=False)
def jobs(session: nox.Session) -> None:
    """Print the jobs of a workflow's matrix as JSON. An environment that runs all the laws gets three shards."""
    entries = nox.project.load_toml("ci/matrix.toml")["environments"]
    counts = {name: 3 if entry.get("laws") == ["*"] else 1 for name, entry in entries.items()}
    shards = [(name, f"{index + 1}/{count}") for name, count in counts.items() for index in range(count)]
    print(json.dumps([{"environment": name, "shard": shard} for name, shard in shards]))


@nox.session(python=False)
def history(session: nox.Session) -> None:
    """Add results files to the branch that keeps past runs, and leave it checked out in torchrepro-history/."""
    session.run(sys.executable, "scripts/keep_history.py", *session.posargs)


@nox.session(python=False)
def tracking_issue(session: nox.Session) -> None:
    """Put the nightly report into the one issue that tracks it. Needs gh."""
    session.run(sys.executable, "scripts/tracking_issue.py", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Test the tool, and check the corpus against its recorded results."""
    install(session, "test")
    session.run("pytest", *(session.posargs or ["-n", "auto"]))


@nox.session
def portable(session: nox.Session) -> None:
    """Test the commands that need no torch, on any system."""
    install(session)
    session.run("pytest", "--noconftest", "tests/system/test_portable.py", *session.posargs)


@nox.session
def recording(session: nox.Session) -> None:
    """Record a small training run, and bisect one case, as a check of the system that this runs on."""
    folder = Path(session.create_tmp())
    script = "scripts/upgrades/rounding/plain_loop.py"
    torchrepro(session, "record", "--env=latest", f"--out={folder / 'run.json'}", "--", "python", script)
    peft = ["--package=peft", "--from=0.21.3", "--to=0.22.0", "--with=torch==2.16.0", "--with=transformers==4.57.6"]
    torchrepro(session, "bisect", "kbit_prep_drops_input_hook", *peft)


@nox.session
def thorough(session: nox.Session) -> None:
    """Run the tests that take too long for every pull request."""
    install(session, "test")
    session.run("pytest", "-m", "thorough", *(session.posargs or ["-n", "auto"]))


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, and check that imports go one way."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports", "--no-cache", env={"PYTHONPATH": "src"})


@nox.session
def types(session: nox.Session) -> None:
    """Run strict mypy on the tool, and on the fixtures against the latest libraries."""
    install(session, "types")
    session.run("mypy", "--exclude", "scripts/mutants/", "src", "scripts")
    session.run("mypy", "scripts/mutants")  # A second __main__ cannot be checked in the same run.
    latest = subprocess.check_output([f"{session.bin}/torchrepro", "python", "latest"], text=True).strip()
    session.run("mypy", "--config-file", "fixtures/mypy.ini", "--python-executable", latest, "fixtures")


@nox.session
def browser(session: nox.Session) -> None:
    """Drive the dashboard in the Chromium or Chrome on PATH."""
    install(session, "browser")
    session.run("pytest", "tests/report/test_dashboard_in_browser.py", *session.posargs)


@nox.session
def wheel(session: nox.Session) -> None:
    """Build the wheel, install it in a clean virtualenv, and use it from another folder."""
    session.install("uv")
    session.run("python", "scripts/check_wheel.py", *session.posargs)


@nox.session
def workflows(session: nox.Session) -> None:
    """Run actionlint and zizmor."""
    install(session, "workflows")
    programs = Path(session.virtualenv.location, "actionlint").absolute()
    if not (programs / "bin" / "actionlint").exists():
        session.run("python", "scripts/install_actionlint.py", programs)
    session.run(programs / "bin" / "actionlint", f"-shellcheck={programs}/bin/shellcheck", external=True)
    session.run("zizmor", "--offline", ".github")
