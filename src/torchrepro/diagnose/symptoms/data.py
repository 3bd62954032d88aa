"""Symptoms of what the loaders give."""

import itertools
from collections.abc import Iterator, Sequence

from torchrepro.diagnose.observer.facts import Facts, Moment, Worker
from torchrepro.diagnose.symptoms.symptom import Sign, across_processes, symptom

_FEWEST_SAMPLES = 4


@symptom("sampler_repeats_order", "Call sampler.set_epoch(epoch) before each epoch.")
def sampler_repeats_order(facts: Facts) -> Sign | None:
    """The order of an evaluation does not matter."""
    for epochs in facts.loaders:
        trained = [each for each in epochs if each.backward_passes or not facts.passes]
        for first, second in itertools.pairwise(trained):
            is_whole = first.batches == first.length and first.batches > 1
            if is_whole and first.shuffle_seed is not None and first.shuffle_seed == second.shuffle_seed:
                return Sign("A DistributedSampler shuffles this epoch exactly as it did the last.", second.first)
    return None


def _pairs_of_workers(processes: Sequence[Facts]) -> Iterator[tuple[Worker, Worker]]:
    workers = sorted((each.worker for each in processes if each.worker), key=lambda each: each.loader)
    return (pair for pair in itertools.pairwise(workers) if pair[0].loader == pair[1].loader)


@across_processes("workers_repeat_random_numbers", "Seed that generator from get_worker_info().seed in each worker.")
def workers_repeat_random_numbers(processes: Sequence[Facts]) -> Sign | None:
    for one, other in _pairs_of_workers(processes):
        for name, (before, after) in one.generators.items():
            if before != after and other.generators.get(name) == [before, after]:
                text = f"The loader's workers each draw the same numbers from {name}."
                return Sign(text, Moment(0, one.place, [name]))
    return None


@across_processes("workers_repeat_samples", "Give each worker its own share, by get_worker_info().")
def workers_repeat_samples(processes: Sequence[Facts]) -> Sign | None:
    """Samples that repeat within one worker may be alike by chance."""
    for one, other in _pairs_of_workers(processes):
        count = min(len(one.samples), len(other.samples))
        seen = set(one.samples[:count]) - {None}
        if len(seen) == count >= _FEWEST_SAMPLES and seen == set(other.samples[:count]):
            text = f"Each worker of the loader yields the same samples of {one.dataset}."
            return Sign(text, Moment(0, one.place, [one.dataset]))
    return None


@symptom("end_token_masked", "Pad with another token than the end token.")
def end_token_masked(facts: Facts) -> Sign | None:
    text = "The collator takes the end token of a text for padding, so the model never learns to stop."
    return Sign(text, facts.end_token_masked) if facts.end_token_masked else None
