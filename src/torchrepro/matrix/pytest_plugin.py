"""A pytest plugin that makes every cell a test item: `pytest cases -k lora -n auto --env latest`, or `pytest laws`."""

import contextlib
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from torchrepro.corpus.cases import AnyCell, Cell, Corpus, libraries_of
from torchrepro.corpus.law_selection import LawSelection
from torchrepro.corpus.laws import LawCell, Laws
from torchrepro.corpus.verdicts import Verdict
from torchrepro.environments.arguments import read_spec
from torchrepro.environments.choose import open_environment
from torchrepro.errors import Exit, TorchreproError
from torchrepro.matrix.laws import LawsInEnvironment, Listed
from torchrepro.matrix.one_cell import run_cell
from torchrepro.results.runs import Result, exit_code
from torchrepro.runner.settings import Isolation, Settings
from torchrepro.runner.workspace import Workspace, served_workspace


@dataclass(frozen=True)
class Job:
    """What the controlling process hands to each xdist worker."""

    root: Path
    workspace: Workspace | None
    """None when pytest only collects."""
    settings: Settings
    listed: Listed
    """The cells of the laws, if those were asked for."""

    def run(self, cell: Cell | LawCell) -> Result:
        assert self.workspace is not None
        if isinstance(cell, Cell):
            return run_cell(self.workspace, cell, self.settings)
        obstacle = self.listed.obstacles.get(cell.id)
        return self._laws.judge(cell, obstacle) if obstacle else self._laws.run_batch([cell])[0]

    @cached_property
    def _laws(self) -> LawsInEnvironment:
        assert self.workspace is not None
        return LawsInEnvironment(self.workspace, LawSelection(Laws(Corpus(self.root)), ()), self.settings)


_PROPERTY = "torchrepro"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("torchrepro", "the environment in which cases run").addoption
    add("--env", metavar="NAME", help="An environment of ci/matrix.toml.")
    add("--python", metavar="PATH", help="Your own interpreter or virtualenv.")
    add("--with", dest="specs", action="append", default=[], metavar="SPEC", help="Build one that holds SPEC.")
    add("--as-of", metavar="DATE", help="Take all that is not pinned from this date.")
    add("--python-version", metavar="X.Y", help="The Python to build with.")
    add("--isolation", choices=list(Isolation), default=Isolation.FORK, help="A fork or a new interpreter a variant.")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    resources = contextlib.ExitStack()
    config.add_cleanup(resources.close)
    if hasattr(config, "workerinput"):
        if _PROPERTY in config.workerinput:
            config.pluginmanager.register(_Cases(pickle.loads(config.workerinput[_PROPERTY]), resources))
    elif _asks_for(config, "cases") or _asks_for_laws(config):
        with _exiting_on_error():
            config.pluginmanager.register(_Cases(resources.enter_context(_job_from_options(config)), resources))


@contextlib.contextmanager
def _exiting_on_error() -> Iterator[None]:
    try:
        yield
    except TorchreproError as error:
        pytest.exit(str(error), error.exit_code)


def _asks_for_laws(config: pytest.Config) -> bool:
    return _asks_for(config, "laws") and bool(Corpus(config.rootpath).law_folders)


def _asks_for(config: pytest.Config, name: str) -> bool:
    folder = config.rootpath / name
    paths = [(config.invocation_params.dir / argument.partition("::")[0]).resolve() for argument in config.args]
    return folder.is_dir() and any(path.is_relative_to(folder) or folder.is_relative_to(path) for path in paths)


@contextlib.contextmanager
def _job_from_options(config: pytest.Config) -> Iterator[Job]:
    corpus, option = Corpus(config.rootpath), config.option
    cells, settings = corpus.select(), Settings(Isolation(option.isolation))
    laws = LawSelection.of(Laws(corpus)) if _asks_for_laws(config) else None
    if option.collectonly and not laws:  # Only an environment can list subjects.
        yield Job(corpus.root, None, settings, Listed())
        return
    spec = read_spec(option.env, option.python, option.specs, option.as_of, option.python_version)
    outline: list[AnyCell] = [*cells, *(laws.outline if laws else ())]
    with open_environment(spec, corpus, outline) as environment, served_workspace(corpus, environment) as workspace:
        listed = LawsInEnvironment(workspace, laws, settings).list_cells() if laws else Listed()
        yield Job(corpus.root, workspace, settings, listed)


class _Cases:
    """The hooks that are active only in a session that runs cases."""

    def __init__(self, job: Job, resources: contextlib.ExitStack) -> None:
        self.job, self.resources = job, resources
        self.cells: dict[Path, list[Cell | LawCell]] = {c.path: [*c.cells] for c in Corpus(job.root).cases.values()}
        for cell in job.listed.cells:
            # A built-in law has no file in a team's corpus, so its cells go under the file of their subject.
            is_here = cell.law.path.is_relative_to(job.root / "laws")
            self.cells.setdefault(cell.law.path if is_here else cell.listings[0].path, []).append(cell)
        self.results: list[Result] = []

    def pytest_report_header(self) -> str | None:
        found = self.job.workspace.environment if self.job.workspace else None
        return (
            f"environment: {found.name}, Python {found.python}, torch {found.packages.get('torch')}" if found else None
        )

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_PROPERTY] = pickle.dumps(self.job)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path not in self.cells or (file_path.suffix == ".py" and parent.session.isinitpath(file_path)):
            return None
        return _CaseFile.from_parent(parent, path=file_path, job=self.job, cells=self.cells[file_path])

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        """A case's .py file stands for the case. Imported here, it would bring torch into the host."""
        cells = self.cells.get(module_path.with_suffix(".toml"), self.cells.get(module_path))
        if cells is None:
            return None
        named = parent.session.isinitpath(module_path)
        return _CaseFile.from_parent(parent, path=module_path, job=self.job, cells=cells if named else [])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Those that need no server go first, and so run while it imports."""
        items.sort(key=lambda item: not (isinstance(item, _CellItem) and item.is_fresh))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and (text := dict(report.user_properties).get(_PROPERTY)):
            self.results.append(Result.model_validate_json(str(text)))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        with _exiting_on_error():
            self.resources.close()
        # pytest would call a run in which everything skipped a success.
        finished = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        if finished and self.results and exit_code(self.results) == Exit.COULD_NOT_RUN:
            session.exitstatus = int(Exit.COULD_NOT_RUN)


class _CaseFile(pytest.File):
    def __init__(self, *, job: Job, cells: list[Cell | LawCell], **node: Any) -> None:
        super().__init__(**node)
        self.job, self.cells = job, cells

    def collect(self) -> Iterable[pytest.Item]:
        for cell in self.cells:
            owner, _, name = cell.id.partition(":")
            yield _CellItem.from_parent(
                self, name=name if owner == self.path.stem else cell.id, job=self.job, cell=cell
            )


class _CellItem(pytest.Item):
    def __init__(self, *, job: Job, cell: Cell | LawCell, **node: Any) -> None:
        super().__init__(**node)
        self.job, self.cell = job, cell
        self.is_fresh = isinstance(cell, Cell) and cell.case.file.fresh
        words = (cell.variant.role, cell.case.file.title) if isinstance(cell, Cell) else ("law", cell.law.file.title)
        self.extra_keyword_matches |= {*libraries_of([cell]), *words}

    def runtest(self) -> None:
        result = self.job.run(self.cell)
        self.user_properties.append((_PROPERTY, result.model_dump_json()))
        comparison = f"{result.status}\nexpected: {result.expected}\nobserved: {result.observed}"
        if result.verdict == Verdict.SKIPPED:
            pytest.skip(result.message)
        if result.verdict == Verdict.UNCONFIRMED:
            pytest.xfail(f"unconfirmed: {result.observed}")
        if result.verdict.surprising:
            pytest.fail(f"{comparison}\n\n{result.detail or ''}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.cell.id
