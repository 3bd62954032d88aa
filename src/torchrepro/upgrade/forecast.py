"""The cases and the laws whose outcome differs between two sets of versions, by what their files expect."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import get_args

from packaging.version import Version

from torchrepro.corpus.case_file import Expectation
from torchrepro.corpus.cases import AnyCell, Case, Corpus, libraries_of
from torchrepro.corpus.law_verdicts import law_expectations
from torchrepro.corpus.laws import Law, LawCell, Laws
from torchrepro.corpus.libraries import BY_DISTRIBUTION
from torchrepro.corpus.outcomes import Device, Kind
from torchrepro.corpus.verdicts import expectations
from torchrepro.corpus.versions import Versions, unmet
from torchrepro.results.files import law_record_paths, read_run
from torchrepro.results.runs import Run
from torchrepro.upgrade.summary import Effect, Forecast

EFFECTS: tuple[Effect, ...] = get_args(Effect)
_LOOKS_LIKE_CODE = r"\b(?:[a-z]\w*_\w+|[A-Z]\w*[a-z][A-Z]\w*|[A-Z]{2,}[a-z]\w+)\b"
_MOST_CASES_OF_A_WORD = 12


@dataclass(frozen=True)
class Usage:
    """What a project's code has in it."""

    libraries: Collection[str]
    words: Collection[str]

    def imports_all_of(self, cell: AnyCell) -> bool:
        needed = (BY_DISTRIBUTION[name] for name in libraries_of([cell]) if name in BY_DISTRIBUTION)
        return all(library.companion or library.name in self.libraries for library in needed)


def effect_of(role: str, before: Kind, after: Kind) -> Effect | None:
    if before == after or not (before.is_judged and after.is_judged) or role == "false_fix":
        return None
    if role == "fix":
        return "fix_stops" if before == Kind.OK else None
    if after in (Kind.OK, Kind.WRONG):
        return "fixed" if after == Kind.OK else "turns_silent"
    return "starts_failing" if before in (Kind.OK, Kind.WRONG) else None


def forecast(corpus: Corpus, old: Versions, new: Versions, usage: Usage) -> list[Forecast]:
    """Silent ones first, and among equals those that the project touches."""
    found = [*_of_cases(corpus.cases.values(), old, new, usage), *_of_laws(corpus, old, new, usage)]
    return sorted(found, key=lambda each: (EFFECTS.index(each.effect), not each.touched))


def _of_cases(cases: Collection[Case], old: Versions, new: Versions, usage: Usage) -> Iterator[Forecast]:
    # What a case does on GPUs that it has never run on is a prediction.
    for case in (case for case in cases if case.file.seen_on_gpu or not case.file.gpus):
        effects: dict[Effect, list[str]] = {}
        for cell in (cell for cell in case.cells if not unmet(cell.needs, old)):
            kinds = [_sure(*expectations(cell.variant, versions, Device.CPU)) for versions in (old, new)]
            if not unmet(cell.needs, new) and (effect := effect_of(cell.variant.role, *kinds)):
                effects.setdefault(effect, []).append(cell.name)
        words = _touched_by(case, cases, usage) if effects else []
        for effect, variants in effects.items():
            title = case.file.title + " (simulated)" * bool(case.file.simulated)
            about = {"case": case.id, "title": title, "kind": case.file.kind}
            yield Forecast.model_validate(
                {**about, "effect": effect, "variants": variants, "touched": bool(words), "touched_by": words}
            )


def _signs(case: Case) -> list[str]:
    """The names that its prose speaks of, and that the code of `broken` has."""
    prose = " ".join([case.file.title, case.file.cause, case.variants["broken"].raises or ""])
    others = "|".join(name for name in case.variants if name != "broken")
    code = re.sub(rf"(?ms)^def ({others})\(.*?(?=^\S|\Z)|^from [^\n]*", "", case.code)
    return [name for name in dict.fromkeys(re.findall(_LOOKS_LIKE_CODE, prose)) if re.search(rf"\b{name}\b", code)]


def _touched_by(case: Case, cases: Collection[Case], usage: Usage) -> list[str]:
    """A name that few cases have, or else all of its names."""
    signs = _signs(case) if usage.imports_all_of(case.broken) else []
    shared = [word for word in signs if word in usage.words]
    rare = [word for word in shared if sum(word in each.code for each in cases) <= _MOST_CASES_OF_A_WORD]
    return shared if shared == signs else rare


def _sure(certain: list[Expectation], possible: list[Expectation]) -> Kind:
    """A skip, where the versions lie in a range that nobody has tried."""
    kinds = {each.kind for each in (*certain, *possible)}
    return kinds.pop() if len(kinds) == 1 else Kind.SKIPPED


def _of_laws(corpus: Corpus, old: Versions, new: Versions, usage: Usage) -> Iterator[Forecast]:
    laws = Laws(corpus)
    records = [read_run(path) for path in law_record_paths(corpus)] if laws.paths else []
    judged = [{result.id for result in run.results if result.outcome.is_judged} for run in records]
    words = {word.lower() for word in usage.words}
    for law in (laws[name] for name in laws.paths):
        effects: dict[Effect, list[str]] = {}
        touching: dict[Effect, list[str]] = {}
        for subject in _subjects_with_exceptions(law, records):
            cell = _with_listing(law, subject, records)
            # A law's exceptions say nothing of releases before its first record, nor of a subject that was not there.
            sides = [_nearest(records, cell, versions) for versions in (old, new)]
            if not all(side is not None and cell.id in judged[side] for side in sides):
                continue
            if effect := effect_of("law", *(_sure(*law_expectations(cell, versions)) for versions in (old, new))):
                effects.setdefault(effect, []).append(subject)
                if usage.imports_all_of(cell) and (word := _word_for(cell.name, words)):
                    touching.setdefault(effect, []).append(word)
        for effect, subjects in effects.items():
            by = sorted(set(touching.get(effect, ())))
            about = {"case": law.id, "title": law.file.title, "kind": "law"}
            yield Forecast.model_validate(
                {**about, "effect": effect, "variants": subjects, "touched": bool(by), "touched_by": by}
            )


def _subjects_with_exceptions(law: Law, records: Iterable[Run]) -> list[str]:
    listed = {name for run in records for each in law.listings for name in (run.subjects or {}).get(each.id, ())}
    return sorted(name for name in listed if any(each.covers(name) for each in law.file.exceptions if each.when))


def _with_listing(law: Law, subject: str, records: Iterable[Run]) -> LawCell:
    offering = {key for run in records for key, names in (run.subjects or {}).items() if subject in names}
    return LawCell(law, subject, tuple(each for each in law.listings if each.id in offering))


def _nearest(records: list[Run], cell: AnyCell, versions: Versions) -> int | None:
    """The newest record in which the cell's own libraries are no newer than these."""
    names = libraries_of([cell])
    names = tuple(name for name in names if not getattr(BY_DISTRIBUTION.get(name), "companion", True)) or names
    if unmet(cell.needs, versions):
        return None
    mine = [Version(versions[name]) for name in names]
    theirs = {at: [run.environment.versions.get(name) for name in names] for at, run in enumerate(records)}
    known = {at: [Version(each) for each in some if each] for at, some in theirs.items() if all(some)}
    older = [at for at, some in known.items() if all(a <= b for a, b in zip(some, mine, strict=True))]
    return max(older, key=known.__getitem__, default=None)


def _word_for(subject: str, words: Collection[str]) -> str | None:
    """Such as `LlamaForCausalLM`, `LoraConfig` or `Trainer`, in lower case, for the subject's own name."""
    name = subject.replace("_", "").replace("-", "")
    return next(
        (word for word in (subject, name, f"{name}config", f"{name}forcausallm", f"{name}model") if word in words), None
    )
