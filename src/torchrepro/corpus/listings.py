"""Find the functions in laws/subjects/ that offer subjects. They are read, not imported: they need torch."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from pydantic import StrictBool, ValidationError

from torchrepro.corpus.case_file import Needs
from torchrepro.corpus.cases import parse_code
from torchrepro.errors import BadInput
from torchrepro.system.files import read_text
from torchrepro.system.toml import Table, first_problem


@dataclass(frozen=True)
class Listing:
    """One function that is marked with `@subjects`. Its name is the kind of its subjects."""

    path: Path
    kind: str
    requires: tuple[Requirement, ...]
    alone: bool

    @property
    def module(self) -> str:
        return f"laws.subjects.{self.path.stem}"

    @property
    def id(self) -> str:
        return f"{self.path.stem}.{self.kind}"


class _Mark(Table):
    requires: Needs = ()
    alone: StrictBool = False


def listings_in(path: Path) -> Iterator[Listing]:
    functions = (node for node in parse_code(path, read_text(path)).body if isinstance(node, ast.FunctionDef))
    for function in functions:
        for decorator in function.decorator_list:
            if ast.unparse(decorator).partition("(")[0] == "subjects":
                mark = _read_mark(decorator, f"{path}, line {decorator.lineno}")
                yield Listing(path, function.name, mark.requires, mark.alone)


def _read_mark(decorator: ast.expr, place: str) -> _Mark:
    if not isinstance(decorator, ast.Call):
        raise BadInput(f"{place}: write @subjects() with its parentheses.")
    arguments = dict(zip(_Mark.model_fields, decorator.args, strict=False))
    arguments |= {keyword.arg or "**": keyword.value for keyword in decorator.keywords}
    try:
        return _Mark.model_validate({name: ast.literal_eval(value) for name, value in arguments.items()})
    except ValidationError as error:
        raise BadInput(f"{place}: {first_problem(error)}") from None
    except ValueError:
        raise BadInput(f"{place}: the arguments of @subjects must be written out, as in ['torch>=2'].") from None
