"""What a symptom is, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torchrepro.corpus.symptoms import SymptomName
from torchrepro.diagnose.observer.facts import Facts, Moment


@dataclass(frozen=True)
class Sign:
    text: str
    at: Moment
    is_certain: bool = True
    """If not, it may be meant."""
    rank: int | None = None


@dataclass(frozen=True)
class Symptom:
    name: SymptomName
    find: Callable[[Sequence[Facts]], Sign | None]
    """Given every process of the command."""
    advice: str
    """For where no case explains it."""
    effect_of: tuple[SymptomName, ...]
    """Beside one of these, it is no cause of its own."""


def across_processes(
    name: SymptomName, advice: str, effect_of: tuple[SymptomName, ...] = ()
) -> Callable[[Callable[[Sequence[Facts]], Sign | None]], Symptom]:
    return lambda find: Symptom(name, find, advice, effect_of)


def symptom(
    name: SymptomName, advice: str, effect_of: tuple[SymptomName, ...] = ()
) -> Callable[[Callable[[Facts], Sign | None]], Symptom]:
    """One that a single process shows. Of several processes, the surest and earliest sign is reported."""

    def decorate(find: Callable[[Facts], Sign | None]) -> Symptom:
        def in_any(processes: Sequence[Facts]) -> Sign | None:
            found = [(sign, facts) for facts in processes if (sign := find(facts))]
            if not found:
                return None
            sign, facts = min(found, key=lambda pair: (not pair[0].is_certain, pair[0].at.step, pair[1].rank))
            return Sign(sign.text, sign.at, sign.is_certain, facts.rank if facts.ranks > 1 else None)

        return Symptom(name, in_any, advice, effect_of)

    return decorate
