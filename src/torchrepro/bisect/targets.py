"""What is bisected: a variant of a case, a law on a subject, the user's own script, or their command."""

import os
import re
import tomllib
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from torchrepro.bisect.drift import Drift
from torchrepro.bisect.script_inputs import ScriptInputs, digest
from torchrepro.corpus.cases import BUILT_IN, Cell, Corpus, libraries_of
from torchrepro.corpus.laws import LawCell, Laws
from torchrepro.corpus.libraries import distribution_to_install
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.corpus.requirements import parse_requirement
from torchrepro.corpus.spec import Spec
from torchrepro.environments.environment import Environment
from torchrepro.errors import BadInput, MachineFault
from torchrepro.results.files import with_its_listing
from torchrepro.runner.commands import Command
from torchrepro.runner.laws import LawRunner
from torchrepro.runner.scripts import run_script
from torchrepro.runner.settings import Isolation, Limits, Settings
from torchrepro.runner.target import start
from torchrepro.runner.variants import run_variant
from torchrepro.runner.workspace import Workspace, empty_workspace, open_workspace
from torchrepro.runner.written_files import carried_over_message
from torchrepro.system.console import tell
from torchrepro.system.files import read_text, user_path

_RUNNER = Path(start.__file__).parent
"""An outcome also depends on the code that observed it."""


class Target(ABC):
    name: str
    spec: Spec
    """What it needs installed."""
    fingerprint: str | None = None
    """Changes whenever a remembered outcome may no longer hold. With None, none is remembered."""

    @abstractmethod
    def run(self, environment: Environment) -> Outcome: ...

    def key(self, outcome: Outcome) -> str | None:
        """Equal for two outcomes that count as the same, and None for one that cannot be judged."""
        return outcome.signature if outcome.kind.is_judged or outcome.on_import else None

    def fails_to_import(self, outcome: Outcome) -> bool:
        return outcome.on_import

    def arguments(self, options: list[str]) -> list[str]:
        """Those of a search for it."""
        return [self.name, *options]

    def close(self) -> None:
        """Called once the search has written all its files."""
        return


class WorkspaceTarget(Target):
    starts_early: bool
    """Whether it may start while another run is under way. None of the user's code runs before its turn."""

    @abstractmethod
    def open(self, environment: Environment) -> AbstractContextManager[Workspace]: ...

    @abstractmethod
    def run_in(self, workspace: Workspace) -> Outcome: ...

    def run(self, environment: Environment) -> Outcome:
        with self.open(environment) as workspace:
            workspace.turn.touch()
            return self.run_in(workspace)


class CaseTarget(WorkspaceTarget):
    def __init__(self, corpus: Corpus, cell: Cell, limits: Limits) -> None:
        self.name, self.corpus, self.cell, self.limits = cell.id, corpus, cell, limits
        # Names alone: a day, or a searched release, outside `requires` is an untestable step, not one to be swapped.
        names = map(distribution_to_install, libraries_of([cell]))
        self.spec = Spec(tuple(map(Requirement, names)), requires=cell.needs)
        settings = (cell.id, list(map(str, cell.needs)), cell.case.file.idle_limit, limits)
        self.fingerprint = _digest(repr(settings), *corpus.modules.values())  # One case may import another.
        self.starts_early = corpus.root == BUILT_IN

    def open(self, environment: Environment) -> AbstractContextManager[Workspace]:
        return open_workspace(self.corpus, environment)

    def run_in(self, workspace: Workspace) -> Outcome:
        return run_variant(workspace, self.cell, Settings(Isolation.FRESH, self.limits, quick_start=True))

    def key(self, outcome: Outcome) -> str | None:
        """The case file's own words for an error stay the same when a library rewords the rest."""
        return self.cell.case.declared_error(outcome) or super().key(outcome)

    def fails_to_import(self, outcome: Outcome) -> bool:
        return outcome.on_import and not self.cell.case.declared_error(outcome)

    def is_reported_failure(self, outcome: Outcome) -> bool:
        """The failure that the case is about or, for a fix, one that it is known to give."""
        variant = self.cell.variant
        known = [self.cell.case.variants["broken"], *((variant, *variant.changes) if variant.role != "broken" else ())]
        return any(each.kind != Kind.OK and each.describes(outcome) for each in known)


class LawTarget(WorkspaceTarget):
    def __init__(self, corpus: Corpus, cell: LawCell, limits: Limits) -> None:
        self.name, self.corpus, self.cell, self.limits = cell.id, corpus, with_its_listing(corpus, cell), limits
        names = map(distribution_to_install, libraries_of([self.cell]))
        self.spec = Spec(tuple(map(Requirement, names)), requires=self.cell.needs)
        settings = (cell.id, list(map(str, self.cell.needs)), cell.law.file.refusals, limits)
        self.fingerprint = _digest(repr(settings), *corpus.modules.values(), *corpus.law_modules.values())
        self.starts_early = corpus.root == BUILT_IN

    def open(self, environment: Environment) -> AbstractContextManager[Workspace]:
        return open_workspace(self.corpus, environment)

    def run_in(self, workspace: Workspace) -> Outcome:
        return LawRunner(workspace, Settings(Isolation.FRESH, self.limits, quick_start=True)).run(self.cell)

    def key(self, outcome: Outcome) -> str | None:
        return self.cell.declared_error(outcome) or super().key(outcome)

    def is_reported_failure(self, outcome: Outcome) -> bool:
        """Any failure breaks a law."""
        return outcome.kind.is_judged and not outcome.on_import


class ScriptTarget(WorkspaceTarget):
    starts_early = True

    def __init__(self, path: Path, limits: Limits, typed: str | None = None) -> None:
        self._typed = typed or str(path)
        self.name, self.path, self.text, self.limits = path.name, path, read_text(path), limits
        self.spec, self.inputs = _inline_metadata(path, self.text), ScriptInputs(path)
        self.fingerprint = _digest(self.text, self.inputs.version, repr(limits))

    def arguments(self, options: list[str]) -> list[str]:
        return [self._typed, *options]

    def close(self) -> None:
        self.inputs.save()

    def open(self, environment: Environment) -> AbstractContextManager[Workspace]:
        for package in environment.packages:
            module = self.path.resolve().parent / package.replace("-", "_")
            for shadow in (module / "__init__.py", module.with_name(f"{module.name}.py")):
                if shadow.exists():
                    raise BadInput(f"{shadow} would be imported in place of the installed {package}. Move the script.")
        return empty_workspace(environment)

    def run_in(self, workspace: Workspace) -> Outcome:
        outcome, opened = run_script(workspace, self.path, self.text, self.limits, in_turn=True)
        self.inputs.note_opened(opened)
        return outcome


class CommandTarget(Target):
    """Nobody knows what a command reads, so its outcomes are not remembered."""

    def __init__(self, command: Command, drift: Drift | None = None) -> None:
        self.name, self.command, self.drift = str(command), command, drift
        scripts = [Path(word) for word in command.words if word.endswith(".py") and os.path.isfile(word)]
        own = _inline_metadata(scripts[0], read_text(scripts[0])) if scripts else Spec()
        self.spec = replace(own, packages=(*own.packages, *map(Requirement, command.packages)))

    def run(self, environment: Environment) -> Outcome:
        result = self.command.run(environment)
        if result.carried_over:
            raise MachineFault(carried_over_message(result.carried_over))
        return self.drift.outcome(result.output) if self.drift and result.outcome.kind == Kind.OK else result.outcome

    def key(self, outcome: Outcome) -> str | None:
        return self.drift.key(outcome) if self.drift and outcome.kind == Kind.OK else super().key(outcome)

    def arguments(self, options: list[str]) -> list[str]:
        return [*options, "--", *self.command.words]

    def close(self) -> None:
        if self.command.files and (remark := self.command.files.remark):
            tell(remark)


def open_target(typed: str, corpus: Corpus, limits: Limits) -> Target:
    path = user_path(typed)
    if path.suffix.lower() != ".py" and "/" not in typed and not path.is_file():
        return open_cell(typed, corpus, limits)
    return ScriptTarget(path, limits, typed)


def open_cell(typed: str, corpus: Corpus, limits: Limits) -> CaseTarget | LawTarget:
    cell = Laws(corpus).find_cell(typed)
    return LawTarget(corpus, cell, limits) if cell else CaseTarget(corpus, corpus.find_cell(typed), limits)


def _inline_metadata(path: Path, text: str) -> Spec:
    """The script's PEP 723 block."""
    block = re.search(r"^# /// script[ \t]*\n((?:#.*\n)*?)# ///[ \t]*$", text, re.MULTILINE)
    if block is None and re.search(r"^# /// script", text, re.MULTILINE):
        raise BadInput(f"{path}: its '# /// script' block is not closed by '# ///'.")
    try:
        table = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]) if block else "")
        if not isinstance(lines := table.get("dependencies", []), list):
            raise ValueError("dependencies must be a list.")
        wanted = (line for line in lines if not (marker := Requirement(line).marker) or marker.evaluate())
        python = Requirement(f"python{SpecifierSet(table.get('requires-python', ''))}")
        return Spec(tuple(parse_requirement(line.partition(";")[0]) for line in wanted), requires=(python,))
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path}: in its '# /// script' block: {error}") from None


def _digest(*texts: str) -> str:
    return digest(*texts, *(path.read_text() for path in sorted(_RUNNER.glob("*.py"))))
