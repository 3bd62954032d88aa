"""Which laws to run on which subjects. The subjects are known only once an environment has listed them."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from torchrepro.corpus.cases import as_name, libraries_of
from torchrepro.corpus.laws import VACUOUS, Law, LawCell, Laws
from torchrepro.errors import BadInput, suggest

SAMPLED_ONE_IN = 16


class Choice(NamedTuple):
    law: Law
    subjects: str | None
    """A subject, a kind, or a pattern with * and ?. None means all."""

    def takes(self, subject: str) -> bool:
        pattern = (self.subjects or "*").lower()
        return fnmatchcase(subject.lower(), pattern) or pattern == subject.partition("-")[0]

    def may_take(self, kind: str) -> bool:
        return "*" in (start := (self.subjects or "*").lower().partition("-")[0]) or fnmatchcase(kind, start)


@dataclass(frozen=True)
class LawSelection:
    laws: Laws
    choices: tuple[Choice, ...]
    libraries: frozenset[str] = frozenset()
    """With any, only the cells that require one of them."""
    sample: bool = False
    only_defects: bool = False
    vacuous: bool = False

    @classmethod
    def of(cls, laws: Laws, typed: Iterable[str] = ()) -> Self:
        """From each LAW[:SUBJECT], where LAW may be a family or a pattern. With none, everything."""
        if not laws.paths:
            raise BadInput(
                f"{laws.corpus.root / 'laws'}: holds no law and no subject. docs/laws.md shows how to add one."
            )
        choices: list[Choice] = []
        for text in list(typed) or ["*"]:
            name, _, subjects = text.partition(":")
            ids = laws_named(laws, name)
            if not ids:
                raise BadInput(f"There is no law {name!r}. {suggest(name, laws.paths)}")
            named = [Choice(laws[law_id], subjects.strip() or None) for law_id in ids]
            if not any(choice.may_take(kind) for choice in named for kind in choice.law.file.subjects):
                named[0].law.cell(subjects)  # Says which kinds there are.
            choices += named
        return cls(laws, tuple(choices))

    def like(self, typed: Sequence[str]) -> Self:
        return replace(self, choices=self.of(self.laws, typed).choices)

    @property
    def outline(self) -> list[LawCell]:
        """For each law and each listing that it may draw on, one cell that stands for all those subjects."""
        cells = {
            (choice.law.id, listing.id): LawCell(choice.law, f"{listing.kind}-all_of_{listing.path.stem}", (listing,))
            for choice in self.choices
            for listing in choice.law.listings
            if choice.may_take(listing.kind)
        }
        order = list(self.laws.paths)
        wanted = (cell for cell in cells.values() if not self.libraries or self.libraries & set(libraries_of([cell])))
        return sorted((cell for cell in wanted if self._choices_for(cell)), key=lambda cell: order.index(cell.law.id))

    def takes(self, cell: LawCell) -> bool:
        choices = [choice for choice in self._choices_for(cell) if choice.takes(cell.subject)]
        if cell.name.startswith(VACUOUS) and not self.vacuous:
            return any(choice.subjects == cell.subject for choice in choices)
        if self.only_defects and not any(each.defect or each.case for each in cell.exceptions):
            return False
        in_sample = cell.subject == cell.law.file.example or zlib.crc32(cell.subject.encode()) % SAMPLED_ONE_IN == 0
        return bool(choices) and (in_sample or not self.sample)

    def _choices_for(self, cell: LawCell) -> list[Choice]:
        """A team gets our laws on our subjects only by naming the subjects."""
        ours = self.laws.is_built_in(cell.law.path) and self.laws.is_built_in(cell.listings[0].path)
        return [each for each in self.choices if each.law is cell.law and (each.subjects or not ours)]


def laws_named(laws: Laws, typed: str) -> list[str]:
    name = as_name(typed.partition(":")[0])
    return [
        law_id for law_id, (path, *_) in laws.paths.items() if fnmatchcase(law_id, name) or name == path.parent.name
    ]
