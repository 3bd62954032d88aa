"""An environment as somebody asks for it: on the command line, in ci/matrix.toml or in a case file."""

import datetime
from dataclasses import dataclass
from typing import Annotated

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import BeforeValidator, PlainValidator

from torchrepro.corpus.requirements import Need, parse_python, pinned_version
from torchrepro.system.subprocesses import as_arguments
from torchrepro.system.toml import Table


@dataclass(frozen=True)
class Spec:
    packages: tuple[Requirement, ...] = ()
    """What must be there. An exact pin holds even if it is newer than the date."""
    python: str | None = None
    date: datetime.date | None = None
    """Everything else is as it was at the end of this day, UTC."""
    name: str = "custom"
    locked: bool = False
    """The name is that of an environment with a lock in ci/locks/."""
    interpreter: str | None = None
    """The user's own, which is used as it is."""
    libraries: tuple[str, ...] = ()
    """What the cases use. Each is added if it fits, and its cases skip if not."""
    requires: tuple[Requirement, ...] = ()
    """What the target of a bisection needs in order to run at all."""
    from_source: tuple[str, ...] = ()
    """More packages that may be built from source."""
    cpu_torch: bool = False
    """torch comes from its CPU index, at the lock's version and outside the lock's hashes."""
    laws: tuple[str, ...] = ()
    """Those that the matrix runs there, each as LAW[:SUBJECT]."""

    def __str__(self) -> str:
        return f"Python {self.python} on {self.date}: {' '.join(map(str, self.packages))}"

    @property
    def named(self) -> frozenset[str]:
        return frozenset(canonicalize_name(need.name) for need in self.packages)

    @property
    def pins(self) -> dict[str, str]:
        """The packages that are asked for at an exact version."""
        return {canonicalize_name(need.name): version for need in self.packages if (version := pinned_version(need))}

    def arguments(self) -> list[str]:
        """The options that ask for it. With none, it is the default environment."""
        if self.locked:
            return ["--env", self.name]
        options = [("--python", self.interpreter), ("--as-of", self.date), ("--python-version", self.python)]
        sources = (("--from-source", name) for name in self.from_source)
        return as_arguments([*(("--with", need) for need in self.packages), *sources, *options])


class _SpecTable(Table):
    """`packages` as they resolved at the end of `date`, UTC."""

    python: Annotated[str, BeforeValidator(parse_python)]
    date: datetime.date
    packages: tuple[Need, ...]


class _MatrixTable(_SpecTable):
    laws: tuple[str, ...] = ()


SpecInMatrix = Annotated[Spec, PlainValidator(lambda table: Spec(**dict(_MatrixTable.model_validate(table))))]
SpecInToml = Annotated[
    Spec,
    PlainValidator(lambda table: Spec(**dict(_SpecTable.model_validate(table))), json_schema_input_type=_SpecTable),
]
