import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from local_index import LocalIndex

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

HEAD = 'title = "A title"\ncause = "A cause."\nsource = { title = "A thread" }\n'

# Needs no torch: `expect` is a real check, made with the real fixtures.
PRELUDE = """\
from fixtures.evidence import check

@check
def _check_sum(value):
    return None if value == 2 else "not two"

_expect = _check_sum
"""


@dataclass
class Scratch:
    """A corpus and a cache of the test's own, and the real command line to use them."""

    root: Path
    variables: dict
    launcher: tuple = ()
    """A command that the command line runs under."""
    may_use_torch: bool = False

    def case(self, name, variants, code, head="requires = []", area="toys"):
        folder = self.root / "cases" / area
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.toml").write_text(f"{HEAD}{head}\n{textwrap.dedent(variants)}")
        (folder / f"{name}.py").write_text(PRELUDE + textwrap.dedent(code))
        return folder / f"{name}.toml"

    def simple_case(self, name="simple", broken="1 / 0", fix="_expect(2)", expect=None, **options):
        """A case with one fix, each variant given as the body of its function."""
        expect = expect or 'raises = "ZeroDivisionError: by zero"'
        variants = f'[variants.broken]\n{expect}\n[variants.fix]\nrole = "fix"\nadvice = "Do it."\n'
        bodies = (textwrap.indent(textwrap.dedent(body).strip(), "    ") for body in (broken, fix))
        return self.case(name, variants, "\ndef broken():\n{}\n\ndef fix():\n{}\n".format(*bodies), **options)

    def command(self, *arguments):
        return [*self.launcher, sys.executable, "-m", "torchrepro", *map(str, arguments)]

    def cli(self, *arguments, corpus=True, stdin=None, **variables):
        end = arguments.index("--") if "--" in arguments else len(arguments)
        words = self.command(*arguments[:end], *(["--corpus", self.root] if corpus else []), *arguments[end:])
        done = subprocess.run(
            words, capture_output=True, text=True, cwd=self.root, env=self.variables | variables, input=stdin
        )
        done.text = done.stdout + done.stderr
        return done

    def run(self, *arguments, where=("--python", sys.executable), **variables):
        """`torchrepro run`, with its results by CASE:VARIANT."""
        done = self.cli("run", *where, "--json", "-", *arguments, **variables)
        assert done.stdout, done.stderr
        done.document = json.loads(done.stdout)
        done.results = {f"{each['case']}:{each['variant']}": each for each in done.document["results"]}
        return done

    def start(self, *arguments):
        """In the background, as a terminal would start it."""

        def as_in_a_terminal():
            os.setsid()
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)

        return subprocess.Popen(
            self.command(arguments[0], "--corpus", self.root, *arguments[1:]),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=self.root,
            env=self.variables,
            preexec_fn=as_in_a_terminal,
        )

    def refuses(self, *arguments, says, code=2, **options):
        done = self.cli(*arguments, **options)
        assert done.returncode == code, done.text
        assert "Traceback" not in done.text
        for part in [says] if isinstance(says, str) else says:
            assert part in done.stderr
        return done

    def matrix(self, **environments):
        """Write ci/matrix.toml, each environment given as (date, *packages), and lock it."""
        entries = [
            f'[environments.{name}]\npython = "{PYTHON}"\ndate = {date}\npackages = {packages!r}\n'
            for name, (date, *packages) in environments.items()
        ]
        (self.root / "ci").mkdir(exist_ok=True)
        (self.root / "ci" / "matrix.toml").write_text("\n".join(entries))
        done = self.cli("lock")
        assert done.returncode == 0, done.text

    def use_real_cache(self):
        """For tests that need a real torch: share its download."""
        assert self.may_use_torch, "Mark this test with @pytest.mark.torch."
        self.variables.pop("TORCHREPRO_CACHE")
        self.variables |= {name: value for name, value in os.environ.items() if name.startswith("TORCHREPRO_")}

    @property
    def cache(self):
        return Path(self.variables["TORCHREPRO_CACHE"])

    @property
    def leftovers(self):
        temporary = [path for path in Path(self.variables["TMPDIR"]).iterdir() if not path.name.startswith("uv-")]
        unfinished = self.cache.glob("uv/.tmp*") if "TORCHREPRO_CACHE" in self.variables else ()
        return [path.name for path in [*temporary, *unfinished]]

    @property
    def processes(self):
        """All that this test started, however indirectly: each has its TMPDIR."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.variables['TMPDIR']}".encode() in (folder / "environ").read_bytes():
                    found.append((folder / "cmdline").read_text())
        return found

    def written(self, name):
        return json.loads((self.root / "torchrepro-results" / f"{name}.json").read_text())


def waiting_for(path):
    """A line for a variant."""
    return f"import os, time\nwhile not os.path.exists({str(path)!r}): time.sleep(0.05)\n"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def pytest_collection_modifyitems(config, items):
    if "thorough" not in config.option.markexpr:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.fixture
def scratch(tmp_path, request):
    root = tmp_path / "corpus"
    root.mkdir()
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "GITHUB_"))}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    variables.pop("FORCE_COLOR", None)
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    # Not under tmp_path: the runner leaves a folder with so long a name.
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        variables |= {"TORCHREPRO_CACHE": str(tmp_path / "cache"), "TMPDIR": temporary}
        yield Scratch(root, variables, may_use_torch=bool(request.node.get_closest_marker("torch")))


@pytest.fixture
def index(scratch):
    """A package index on the loopback interface, and the only one that the command line knows."""
    with LocalIndex() as local:
        scratch.variables = {name: value for name, value in scratch.variables.items() if not name.startswith("UV_")}
        scratch.variables |= {"UV_DEFAULT_INDEX": local.url, "UV_HTTP_RETRIES": "0", "UV_CONFIG_FILE": os.devnull}
        local.publish("setuptools", "1.0", "2000-01-01")
        yield local


@pytest.fixture
def toylib(scratch, index):
    """A library that is fixed in 2.0, and a case that knows so."""
    index.publish("toylib", "1.0", "2020-01-01", "def add(): return 1 / 0", ["toydep"])
    index.publish("toylib", "2.0", "2021-01-01", "def add(): return 2", ["toydep>=2"], time="23:30:00")
    index.publish("toydep", "1.0", "2019-01-01")
    index.publish("toydep", "2.0", "2020-06-01")
    index.publish("toydep", "3.0", "2022-01-01")
    expect = 'raises = "ZeroDivisionError: by zero"\nchanges = [{ when = "toylib>=2", ok = true, why = "." }]'
    scratch.simple_case(broken="import toylib; _expect(toylib.add())", expect=expect, head='requires = ["toylib"]')


@pytest.fixture
def locked(scratch, toylib):
    scratch.variables["TZ"] = "Asia/Tokyo"  # Where 2021-01-01 ended before toylib 2.0 came out.
    scratch.matrix(old=("2020-01-01", "toylib"), new=("2021-01-01", "toylib"))
