"""Find and load the cases of a corpus."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from packaging.requirements import Requirement

from torchrepro.corpus.case_file import KINDS, CaseFile, Expectation, Variant
from torchrepro.corpus.libraries import library_named
from torchrepro.corpus.outcomes import Device, Kind, Outcome
from torchrepro.corpus.versions import library
from torchrepro.errors import BadInput, suggest
from torchrepro.system.files import read_text
from torchrepro.system.toml import load_table

_PACKAGE = Path(__file__).resolve().parents[1]
BUILT_IN = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
"""Our own corpus: data in the wheel, or the root of a checkout."""


@dataclass(frozen=True)
class Case:
    path: Path
    file: CaseFile

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def area(self) -> str:
        return self.path.parent.name

    @property
    def code_path(self) -> Path:
        return self.path.with_suffix(".py")

    @property
    def module(self) -> str:
        return f"cases.{self.area}.{self.id}"

    @cached_property
    def code(self) -> str:
        return read_text(self.code_path)

    @property
    def variants(self) -> dict[str, Variant]:
        return self.file.variants

    @property
    def silent(self) -> bool:
        return self.variants["broken"].kind == Kind.WRONG

    @property
    def can_use_gpus(self) -> bool:
        return self.file.gpus > 0 or (self.file.ranks > 1 and not self.file.cpu_only)

    def gpus_needed(self, device: Device) -> int:
        """In a run on that device. A case that needs GPUs takes them in any run."""
        return self.file.gpus or (self.file.ranks if device == Device.CUDA and self.can_use_gpus else 0)

    def declared_error(self, outcome: Outcome) -> str | None:
        known = (each for variant in self.variants.values() for each in (variant, *variant.changes))
        return declared_error(known, outcome)

    @property
    def cells(self) -> list["Cell"]:
        return [Cell(self, name) for name in self.variants]

    @property
    def broken(self) -> "Cell":
        return Cell(self, "broken")


class Cell(NamedTuple):
    """What is run in an environment, and gives one outcome there: a variant of a case."""

    case: Case
    name: str

    @property
    def id(self) -> str:
        return f"{self.case.id}:{self.name}"

    @property
    def process(self) -> str:
        """The same for cells that run in one process."""
        return self.id

    @property
    def variant(self) -> Variant:
        return self.case.variants[self.name]

    @property
    def needs(self) -> tuple[Requirement, ...]:
        return (*self.case.file.requires, *self.variant.requires)


class AnyCell(Protocol):
    """A variant of a case, or a law on a subject."""

    @property
    def id(self) -> str: ...

    @property
    def needs(self) -> tuple[Requirement, ...]: ...


@dataclass(frozen=True)
class Corpus:
    root: Path = BUILT_IN

    @cached_property
    def modules(self) -> dict[str, str]:
        """The code of every case and fixture, by the name under which it is imported. Its fixtures override ours."""
        paths = ((root, path) for root in (BUILT_IN, self.root) for path in sorted(root.glob("fixtures/**/[!.]*.py")))
        files = {".".join(path.relative_to(root).with_suffix("").parts): path for root, path in paths}
        cases = {case.module: case.code for case in self.cases.values()}
        return {name: read_text(path) for name, path in files.items()} | cases

    @cached_property
    def law_folders(self) -> list[Path]:
        """The built-in laws and the corpus's own. A corpus that has none of its own is only about cases."""
        has_laws = any(path.parent.name == "subjects" or path.suffix == ".toml" for path in self.root.glob("laws/*/*"))
        return [root / "laws" for root in dict.fromkeys([BUILT_IN, self.root])] if has_laws else []

    @cached_property
    def law_modules(self) -> dict[str, str]:
        paths = (path for folder in self.law_folders for path in sorted(folder.glob("[!.]*/[!.]*.py")))
        return {f"laws.{path.parent.name}.{path.stem}": read_text(path) for path in paths}

    @cached_property
    def case_ids(self) -> set[str]:
        """Without loading any."""
        return {path.stem for path in self.root.glob("cases/*/*.toml")}

    @property
    def matrix_path(self) -> Path:
        return (self.root if (self.root / "ci" / "matrix.toml").exists() else BUILT_IN) / "ci" / "matrix.toml"

    @cached_property
    def cases(self) -> dict[str, Case]:
        folder = self.root / "cases"
        cases: dict[str, Case] = {}
        for path in _case_files(folder):
            if path.stem in cases:
                raise BadInput(f"{path}: the id {path.stem!r} is taken by {cases[path.stem].path}.")
            cases[path.stem] = _load(path)
        if not (cases or self.law_folders):
            raise BadInput(f"{folder}: holds no case. A case is cases/<area>/<id>.toml with <id>.py beside it.")
        return cases

    def find(self, typed: str) -> Case:
        case = self.cases.get(as_name(typed))
        if case is None:
            laws = [path.stem for folder in self.law_folders for path in sorted(folder.glob("*/*.toml"))]
            hint = "It is a law or a defect, which this command does not take." * (as_name(typed) in laws)
            hint = hint or suggest(typed, [*self.cases, *laws])
            raise BadInput(f"There is no case {typed!r} in {self.root / 'cases'}. {hint}")
        return case

    def find_cell(self, typed: str) -> Cell:
        """Read CASE[:VARIANT], where the variant is `broken` unless named."""
        case_id, _, variant = typed.partition(":")
        case = self.find(case_id)
        spellings = {as_name(name): name for name in case.variants}
        name = variant if variant in case.variants else spellings.get(as_name(variant or "broken"))
        if name is None:
            raise BadInput(f"{case.path}: there is no variant {variant!r}. {suggest(variant, case.variants)}")
        return Cell(case, name)

    def select(self, typed: Iterable[str] = ()) -> list[Cell]:
        """The cells that each CASE[:VARIANT] names, or all if none is given, in the order of the corpus."""
        named = ([self.find_cell(text)] if ":" in text else self.find(text).cells for text in typed)
        chosen = {cell.id for cells in named for cell in cells}
        return [cell for case in self.cases.values() for cell in case.cells if not chosen or cell.id in chosen]


def of_kinds(cases: Iterable[Case], kinds: Iterable[str]) -> list[Case]:
    """All, if no kind is named."""
    wanted = {kind.lower() for kind in kinds}
    for kind in wanted - set(KINDS):
        raise BadInput(f"--kind: there is no kind {kind!r}. {suggest(kind, KINDS)}")
    return [case for case in cases if not wanted or case.file.kind in wanted]


def libraries_among(cells: Iterable[AnyCell], names: Iterable[str]) -> set[str]:
    """The libraries that are named, each of which one of the cells must require."""
    known, wanted = libraries_of(cells), {library_named(name) for name in names}
    for name in wanted - set(known):
        raise BadInput(f"--library: nothing that was chosen requires {name!r}. {suggest(name, known)}")
    return wanted


def libraries_of(cells: Iterable[AnyCell]) -> tuple[str, ...]:
    return tuple(sorted({library(need) for cell in cells for need in cell.needs} - {"python"}))


def declared_error(known: Iterable[Expectation], outcome: Outcome) -> str | None:
    """A file's own words for an error, which stay the same when a library rewords the rest."""
    return next((f"raises {each.raises}" for each in known if each.raises and each.describes(outcome)), None)


def as_name(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def _case_files(folder: Path) -> list[Path]:
    """Every case file, refusing any file that would otherwise be passed over without a word."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".toml", ".py")
        and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]
    for path in paths:
        if not re.fullmatch(r"[a-z][a-z0-9_]*/[a-z][a-z0-9_]*\.(toml|py)", path.relative_to(folder).as_posix()):
            raise BadInput(f"{path}: must be named cases/<area>/<id>{path.suffix.lower()}, in a-z, 0-9 and _.")
    lonely = sorted(set(paths) - {_twin(path) for path in paths})
    if lonely:
        path, missing = lonely[0], _twin(lonely[0])
        strays = [other.name for other in lonely if other.suffix == missing.suffix]
        hint = f" {suggest(missing.name, strays)}" if strays else ""
        raise BadInput(f"{path}: there is no {missing.name} beside it.{hint}")
    return [path for path in paths if path.suffix == ".toml"]


def _twin(path: Path) -> Path:
    return path.with_suffix(".py" if path.suffix == ".toml" else ".toml")


def _load(path: Path) -> Case:
    case = Case(path, load_table(path, CaseFile))
    functions = public_functions(case.code_path, case.code)
    unlisted = [name for name in functions if name not in case.variants]
    for name in case.variants:
        if name not in functions:
            hint = suggest(name, unlisted) if unlisted else f"Add 'def {name}():' to it."
            raise BadInput(f"{path}: the variant {name!r} has no function in {case.code_path.name}. {hint}")
    if unlisted:
        raise BadInput(
            f"{case.code_path}: the function {unlisted[0]!r} is no variant in {path.name}. "
            f"Add [variants.{unlisted[0]}] there, or name it _{unlisted[0]} if it is none."
        )
    return case


def parse_code(path: Path, code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise BadInput(f"{path}: is not valid Python: {str(error).replace('<unknown>, ', '')}.") from None


def public_functions(path: Path, code: str) -> list[str]:
    tree = parse_code(path, code)
    names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")]
    for name in names:
        if names.count(name) > 1:
            raise BadInput(f"{path}: the function {name!r} is defined twice.")
    return names
