"""Differences in how long a run is, and in how it ends."""

from dataclasses import replace

from torchrepro.compare.findings import Difference, Findings, ProcessPair, StepPair
from torchrepro.compare.recording import Process, Recording
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.system.console import shortened


def window_difference(pair: StepPair) -> Difference:
    was, now = str(len(pair.old.losses)), str(len(pair.new.losses))
    text = f"The step sums the gradients of {now} batch{'es' * (now != '1')} where it summed {was}."
    return Difference("steps", "", pair.number, [], text, was, now, pair.rank, form=(pair.number, now))


def note_length(pair: ProcessPair, findings: Findings, limit: int) -> None:
    """Other batches at the end of an epoch, and a schedule of another length, come with another number of steps."""
    lengths = _lengths(pair, limit)
    if lengths is None:
        return
    was, now = lengths
    data, windows = findings.of("data"), findings.of("steps")
    if any(each.step == 0 and isinstance(each.form, tuple) and each.form[0] == "shape" for each in data):
        lead = data[0]  # Batches of another size are the cause.
        text = f"{lead.text} So the run takes {now} steps where it took {was}"
    else:
        step = min(len(pair.old.steps), len(pair.new.steps), *(each.step for each in windows))
        lead = Difference("steps", "", step, [], "", was, now, form=(now, *(each.form for each in windows)))
        text = f"The run takes {now} steps where it took {was}"
    scheduled = [each for each in findings.of("optimizer") if _follows_length(pair, each)]
    effects = [*scheduled, *windows, *(each for each in data if each.step or each is lead)]
    for rate in (each for each in scheduled if each.aspect == "lr"):
        text += f", so at step {rate.step} the learning rate is {rate.new} where it was {rate.old}"
    text += "".join(f". Step {each.step} sums {each.new} batches where it summed {each.old}" for each in windows)
    findings.remove(effects)
    findings.add(replace(lead, step=min(each.step for each in (lead, *effects)), text=f"{text}."))


def _lengths(pair: ProcessPair, limit: int) -> tuple[str, str] | None:
    def is_cut(process: Process) -> bool:
        return process.stopped or len(process.steps) > limit

    if is_cut(pair.old) and is_cut(pair.new):
        planned = pair.old.planned_steps, pair.new.planned_steps
        return (str(planned[0]), str(planned[1])) if all(planned) and planned[0] != planned[1] else None
    was, now = (f"more than {limit}" if is_cut(each) else str(len(each.steps)) for each in pair)
    return (was, now) if was != now else None


def _follows_length(pair: ProcessPair, difference: Difference) -> bool:
    """Whether the setting changes over the run, from a base that is the same on both sides."""

    def values(process: Process, key: str) -> list[object]:
        groups = (group for step in process.steps for group in step.groups if difference.names[0] in group.weights)
        return [group.settings.get(key) for group in groups]

    varies = any(len(set(map(repr, values(each, difference.aspect)))) > 1 for each in pair)
    bases = [values(each, "initial_lr")[:1] for each in pair]
    return varies and bases[0] == bases[1] and (bases[0] != [None] or difference.step > 0)


def process_difference(old: Recording, new: Recording) -> Difference | None:
    was, now = (f"{len(side.processes)} process{'es' * (len(side.processes) != 1)}" for side in (old, new))
    if was == now or any(process.stopped for side in (old, new) for process in side.processes if process.number):
        return None
    if not (old.processes and new.processes):
        was, now = str(old.step_count), str(new.step_count)
        return Difference("steps", "", 0, [], f"The run takes {now} steps where it took {was}.", was, now, form=now)
    return Difference("steps", "processes", 0, [], f"It trains in {now} where it did in {was}.", was, now, form=now)


def outcome_difference(old: Recording, new: Recording) -> Difference | None:
    was, now = old.outcome, new.outcome
    failed = new if now.kind != Kind.OK else old
    other = old if failed is new else new
    # A run that we stopped may have been about to fail in the same way.
    went_further = (failed.step_count, failed.recorded.step_limit) > (other.step_count, other.recorded.step_limit)
    was_cut = went_further and any(process.stopped for process in other.processes)
    if was.signature == now.signature or was_cut:
        return None
    if was.kind == Kind.OK or now.kind == Kind.OK:
        text = f"The {'new' if failed is new else 'old'} run {_ending(failed.outcome)}"
        text += "" if failed is new else " The new run ends well."
    else:
        text = f"The new run {_ending(now)} The old run {_ending(was)}"
    step = min(side.step_count for side in (old, new) if side.outcome.kind != Kind.OK)
    return Difference("outcome", "", step, [], text, str(was), str(now), failed.outcome.rank or 0, form=now.signature)


def _ending(outcome: Outcome) -> str:
    rank = f"on rank {outcome.rank} " if outcome.rank else ""
    colon = ":" * (outcome.kind != Kind.RAISES)
    return f"{rank}{outcome.kind}{colon} {shortened(outcome.message, 400)}".rstrip(".") + "."
