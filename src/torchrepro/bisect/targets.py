"""What is bisected: a variant of a case, or the user's own script."""

import hashlib
import os
import re
import tomllib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from torchrepro.corpus.cases import Case, Corpus, libraries_of
from torchrepro.environments.environment import Environment
from torchrepro.environments.improvise import distribution_for
from torchrepro.environments.integrity import require_unchanged
from torchrepro.errors import BadInput
from torchrepro.files import read_text
from torchrepro.outcome import Kind, Outcome
from torchrepro.requirements import parse_requirement
from torchrepro.runner.scripts import run_script
from torchrepro.runner.settings import Isolation, Limits, Settings
from torchrepro.runner.variants import run_variant
from torchrepro.runner.workspace import open_workspace

_SOURCES, _MOST_FOLDERS = (".py", ".toml", ".yaml", ".yml", ".cfg", ".ini"), 2000


class Target(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def needs(self) -> tuple[Requirement, ...]: ...

    @property
    def pythons(self) -> SpecifierSet: ...

    def fingerprint(self) -> str:
        """Changes whenever a remembered outcome may no longer hold."""

    def run(self, environment: Environment) -> Outcome: ...

    def declared(self, outcome: Outcome) -> str | None:
        """The name that the target itself has for this outcome, which rewording does not change."""


@dataclass(frozen=True)
class CaseTarget:
    corpus: Corpus
    case: Case
    variant: str
    limits: Limits

    @property
    def name(self) -> str:
        return f"{self.case.id}:{self.variant}"

    @property
    def needs(self) -> tuple[Requirement, ...]:
        # Names alone: a day, or a searched release, outside `requires` is an untestable step, not one to be swapped.
        return tuple(map(distribution_for, libraries_of([(self.case, self.variant)])))

    @property
    def pythons(self) -> SpecifierSet:
        return SpecifierSet(",".join(str(n.specifier) for n in self.case.needs(self.variant) if n.name == "python"))

    def fingerprint(self) -> str:
        settings = (self.name, list(map(str, self.case.needs(self.variant))), self.case.file.idle_limit, self.limits)
        return _digest(repr(settings), *map(read_text, [self.case.code_path, *self.corpus.fixtures.values()]))

    def run(self, environment: Environment) -> Outcome:
        with open_workspace(self.corpus, environment) as workspace:
            outcome = run_variant(workspace, self.case, self.variant, Settings(Isolation.FRESH, self.limits))
        require_unchanged(environment)
        return outcome

    def declared(self, outcome: Outcome) -> str | None:
        return self.case.declared_error(outcome)

    def is_reported_failure(self, outcome: Outcome) -> bool:
        """The failure that the case is about or, for a fix, one that it is known to give."""
        variant = self.case.variants[self.variant]
        known = [self.case.variants["broken"], *((variant, *variant.changes) if variant.role != "broken" else ())]
        return any(each.kind != Kind.OK and each.describes(outcome) for each in known)


@dataclass(frozen=True)
class ScriptTarget:
    path: Path
    text: str
    needs: tuple[Requirement, ...]
    pythons: SpecifierSet
    limits: Limits

    @property
    def name(self) -> str:
        return self.path.name

    def fingerprint(self) -> str:
        # It may import any module beside or below it. Virtualenvs and hidden folders are not its own.
        modules = []
        for folder, folders, files in islice(os.walk(self.path.parent), _MOST_FOLDERS):
            folders[:] = sorted(n for n in folders if n.isidentifier() and not Path(folder, n, "pyvenv.cfg").exists())
            paths = (Path(folder, name) for name in sorted(files) if name.endswith(_SOURCES))
            modules += [(path, path.stat().st_mtime_ns) for path in paths if path != self.path and path.exists()]
        return _digest(self.text, repr((self.path, Path.cwd(), modules, self.limits)))

    def run(self, environment: Environment) -> Outcome:
        for package in environment.packages:
            module = self.path.parent / package.replace("-", "_")
            for shadow in (module / "__init__.py", module.with_name(f"{module.name}.py")):
                if shadow.exists():
                    raise BadInput(f"{shadow} would be imported in place of the installed {package}. Move the script.")
        return run_script(environment, self.path, self.text, self.limits)

    def declared(self, outcome: Outcome) -> str | None:
        return None


def open_target(typed: str, corpus: Corpus, limits: Limits) -> Target:
    path = Path(typed).expanduser()
    if path.suffix.lower() != ".py" and "/" not in typed and not path.is_file():
        return CaseTarget(corpus, *corpus.find_variant(typed), limits)
    text = read_text(path)
    return ScriptTarget(path.absolute(), text, *_inline_metadata(path, text), limits)


def _inline_metadata(path: Path, text: str) -> tuple[tuple[Requirement, ...], SpecifierSet]:
    """The script's PEP 723 block."""
    block = re.search(r"^# /// script[ \t]*\n((?:#.*\n)*?)# ///[ \t]*$", text, re.MULTILINE)
    if block is None and re.search(r"^# /// script", text, re.MULTILINE):
        raise BadInput(f"{path}: its '# /// script' block is not closed by '# ///'.")
    try:
        table = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]) if block else "")
        if not isinstance(lines := table.get("dependencies", []), list):
            raise ValueError("dependencies must be a list.")
        wanted = [(line, Requirement(line).marker) for line in lines]
        needs = (
            parse_requirement(line.partition(";")[0]) for line, marker in wanted if not marker or marker.evaluate()
        )
        return tuple(needs), SpecifierSet(table.get("requires-python", ""))
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path}: in its '# /// script' block: {error}") from None


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
