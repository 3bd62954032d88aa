"""Symptoms of the learning rate's schedule."""

import itertools
from collections.abc import Iterator

from torchrepro.diagnose.observer.facts import Facts, Moment, Scheduler, Step
from torchrepro.diagnose.source_lines import is_never_stepped
from torchrepro.diagnose.symptoms.symptom import Sign, symptom

_SPENT, _GONE = 0.0099, 0.00009
"""Of the highest rate. Two drops to a tenth stay above the first, and four above the second."""
_SHARE_OF_STEPS = 0.25
"""A cosine or a parabola that ends with the run spends at most a tenth of its steps below that."""


def _schedules(facts: Facts) -> Iterator[tuple[list[Scheduler], list[tuple[int, Step]]]]:
    """For each optimizer that has stepped, its schedulers and its steps."""
    for number in range(len(facts.optimizers)):
        schedulers = [each for each in facts.schedulers if each.optimizer == number]
        steps = [(position, step) for position, step in enumerate(facts.steps) if step.optimizer == number]
        if steps:
            yield schedulers, steps


@symptom("scheduler_not_stepped", "Call scheduler.step() after each step or each epoch, as its kind needs.")
def scheduler_not_stepped(facts: Facts) -> Sign | None:
    """One that counts epochs has had no turn while the first epoch lasts."""
    epochs = max((sum(bool(each.backward_passes) for each in loader) for loader in facts.loaders), default=0)
    for schedulers, steps in _schedules(facts):
        if not schedulers or any(each.steps for each in schedulers) or len({step.rate for _, step in steps}) > 1:
            continue
        last = schedulers[-1]
        if last.kind == "AdafactorSchedule":  # It only reports the rate.
            continue
        has_had_turn = len(steps) > 2 and epochs != 1 and last.kind != "ReduceLROnPlateau"
        is_certain = is_never_stepped(last.built.place) or (len(steps) > 2 and last.counts_steps)
        is_certain = is_certain or (has_had_turn and facts.has_ended)
        if is_certain or epochs > 1:
            text = f"{last.kind} is never stepped, so the learning rate stays at {steps[0][1].rate:g}."
            return Sign(text, last.built, is_certain)
    return None


@symptom("scheduler_on_other_optimizer", "Build the scheduler again whenever you build the optimizer again.")
def scheduler_on_other_optimizer(facts: Facts) -> Sign | None:
    unscheduled = [steps for schedulers, steps in _schedules(facts) if not schedulers]
    stepped = {step.optimizer for step in facts.steps}
    for scheduler in (each for each in facts.schedulers if each.steps > 1 and each.optimizer not in stepped):
        if len(unscheduled) == len(stepped) > 0 and len({step.rate for step in facts.steps}) == 1:
            text = f"{scheduler.kind} belongs to an optimizer that never steps, so the rate in use never changes."
            return Sign(text, scheduler.built, is_certain=not facts.wrappers or facts.wrappers == ["DDP"])
    return None


@symptom("schedule_ends_early", "Count the schedule's length in the calls of scheduler.step() that the run makes.")
def schedule_ends_early(facts: Facts) -> Sign | None:
    """Where an epoch may be one batch, a quick decay may be meant."""
    has_batches = any(epoch.backward_passes > 1 for epochs in facts.loaders for epoch in epochs)
    for schedulers, steps in (each for each in _schedules(facts) if each[0]):
        last, highest = schedulers[-1], max(min(step.rate, step.full_rate) for _, step in steps)
        is_by_batch = has_batches and max(each.steps for each in schedulers) >= len(steps) - 1
        spent = list(itertools.takewhile(lambda pair: pair[1].rate < _SPENT * highest, reversed(steps)))  # noqa: B023
        if sum(step.rate == 0 for _, step in spent) >= 2 or len(spent) >= max(2, _SHARE_OF_STEPS * len(steps)):
            text = f"{last.kind} takes the learning rate from {highest:g} to {spent[0][1].rate:.2g}"
            is_certain = is_by_batch or facts.is_stopped or spent[0][1].rate < _GONE * highest
            return Sign(f"{text}, and the training goes on.", Moment(spent[-1][0], last.built.place), is_certain)
        for each in (each for each in schedulers if each.half_period and each.steps > each.half_period + 2):
            text = f"{each.kind} ends after {each.half_period} of its steps, and the learning rate then rises again."
            lowest = min(steps, key=lambda pair: pair[1].rate)[0]
            return Sign(text, Moment(lowest, each.built.place), is_certain=each.steps >= len(steps) - 1)
    return None
