"""Which cells to run, and how."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from torchrepro.corpus.cases import Cell, Corpus, as_name, libraries_among, libraries_of, of_kinds
from torchrepro.corpus.law_selection import LawSelection, laws_named
from torchrepro.corpus.laws import LawCell, Laws
from torchrepro.corpus.outcomes import Device
from torchrepro.corpus.spec import Spec
from torchrepro.errors import BadInput
from torchrepro.matrix.changes import Changes
from torchrepro.results.runs import Result, Run, RunInfo, Shard
from torchrepro.runner.settings import Isolation, Limits, Settings
from torchrepro.system.subprocesses import as_arguments


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    selection: tuple[str, ...] | None = ()
    """Each is CASE or CASE:VARIANT. With none, every case is run, and with None no case."""
    settings: Settings = field(default_factory=Settings)
    jobs: int | None = None
    required_gpus: int = 0
    laws: LawSelection | None = None
    laws_by_matrix: bool = False
    """Nobody named a law, so each environment runs those that ci/matrix.toml gives it."""
    record: bool = False
    """The results will replace the record."""
    shard: Shard | None = None
    changes: Changes | None = None
    """If they are given, a cell that they cannot reach is left out."""

    @classmethod
    def of(cls, corpus: Corpus, typed: Sequence[str], *, matrix_laws: bool = False) -> Self:
        """From any mix of cases and laws. With none it is every case and, with `matrix_laws`, the laws too."""
        laws = Laws(corpus)
        if not typed:
            everything = LawSelection.of(laws) if matrix_laws and laws.paths else None
            return cls(corpus, laws=everything, laws_by_matrix=True)
        named = [
            text for text in typed if as_name(text.partition(":")[0]) not in corpus.case_ids and laws_named(laws, text)
        ]
        cases = tuple(text for text in typed if text not in named)
        return cls(corpus, cases or None, laws=LawSelection.of(laws, named) if named else None)

    @cached_property
    def cells(self) -> list[Cell]:
        return [] if self.selection is None else self.corpus.select(self.selection)

    @property
    def outline(self) -> list[Cell | LawCell]:
        """Enough to tell which libraries it needs."""
        return [*self.cells, *(self.laws.outline if self.laws else ())]

    def narrowed(self, libraries: Sequence[str], kinds: Sequence[str]) -> Self:
        """To the cases and laws of these libraries and kinds and, on GPUs, to those that can use them."""
        if not self.outline:
            raise BadInput(f"{self.corpus.root} has no case. 'torchrepro laws' runs its laws.")
        wanted = frozenset(libraries_among(self.outline, libraries))
        of_cases = self.corpus.cases.values() if self.cells else ()
        cases = {case.id for case in of_kinds(of_cases, kinds)}
        cells = [c for c in self.cells if c.case.id in cases and (not wanted or wanted & set(libraries_of([c])))]
        has_defects = not self.laws_by_matrix and "defect" in map(str.lower, kinds)
        laws = self.laws if has_defects or not kinds else None
        laws = laws and replace(laws, libraries=wanted, only_defects=bool(kinds))
        if not (cells or laws):
            raise BadInput(f"--kind: none of these cases is of the kind {' or '.join(kinds)}.")
        if self.settings.device == Device.CUDA:
            cells, laws = [cell for cell in cells if cell.case.can_use_gpus], None
        if not (cells or laws):
            raise BadInput("--device cuda: none of these cases uses GPUs or two ranks, and laws run on the CPU.")
        selection = self.selection if len(cells) == len(self.cells) else tuple(cell.id for cell in cells) or None
        return replace(self, selection=selection, laws=laws)

    def only(self, case_id: str) -> Self:
        selection = tuple(cell.id for cell in self.cells if cell.case.id == case_id)
        return replace(self, selection=selection, laws=None, shard=None)

    def for_environment(self, spec: Spec) -> Self:
        if not (self.laws and self.laws_by_matrix):
            return self
        return replace(self, laws=self.laws.like(spec.laws) if spec.laws else None)

    def arguments(self, spec: Spec) -> list[str]:
        """The options of `torchrepro run` that repeat it there, where they may change an outcome."""
        settings = [
            ("--corpus", self.corpus.root, Corpus().root),
            ("--isolation", self.settings.isolation, Isolation.FORK),
            ("--device", self.settings.device, Device.CPU),
            ("--torch-backend", spec.cpu_torch and "cpu", None),
            ("--idle-limit", self.settings.limits.idle, Limits.idle),
            ("--cpu-limit", self.settings.limits.cpu, Limits.cpu),
            ("--memory-limit", self.settings.limits.memory, Limits.memory),
        ]
        return spec.arguments() + as_arguments((name, value) for name, value, default in settings if value != default)

    def run_name(self, environment: str) -> str:
        """A run on GPUs has a file of its own, beside that of the same environment on the CPU."""
        return environment + "-cuda" * (self.settings.device == Device.CUDA)

    def run_of(self, info: RunInfo, results: list[Result], gpus: Sequence[str] = (), **digests: str | None) -> Run:
        update = {"name": self.run_name(info.name), "device": self.settings.device, "gpus": list(gpus) or None}
        shard = self.shard and self.shard.model_copy(update=digests)
        return Run(environment=info.model_copy(update=update), shard=shard, results=results)
