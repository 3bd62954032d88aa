"""Every symptom, by what it is about, and which of them a run shows."""

from collections.abc import Sequence

from torchrepro.diagnose.observer.facts import Facts
from torchrepro.diagnose.symptoms import data, forward, gradients, loading, losses, optimizers, ranks, schedules
from torchrepro.diagnose.symptoms.symptom import Sign, Symptom

TOPICS = {
    module.__name__.rpartition(".")[2]: [each for each in vars(module).values() if isinstance(each, Symptom)]
    for module in (loading, data, forward, losses, gradients, optimizers, schedules, ranks)
}
SYMPTOMS = [each for symptoms in TOPICS.values() for each in symptoms]


def signs_in(processes: Sequence[Facts]) -> list[tuple[Symptom, Sign]]:
    """The causes, earliest first, and not their effects."""
    found = [(each, sign) for each in SYMPTOMS if (sign := each.find(processes))]
    certain = {each.name for each, sign in found if sign.is_certain}
    causes = [(each, sign) for each, sign in found if not certain.intersection(each.effect_of)]
    return sorted(causes, key=lambda pair: pair[1].at.step)
