"""Decide which runs it takes to compare two sides, and make them."""

import contextlib
import math
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from torchrepro.compare.differences import find_differences
from torchrepro.compare.findings import KINDS, Difference, Findings, in_order
from torchrepro.compare.record import Run, Tracking, record
from torchrepro.compare.recording import Recording
from torchrepro.compare.tolerance import SINGLE, Quantity, Tolerance, epsilon
from torchrepro.corpus.outcomes import Kind
from torchrepro.environments.environment import Environment
from torchrepro.runner.commands import Command
from torchrepro.system.console import tell
from torchrepro.system.tempdirs import scratch_folder

_MAY_BE_ROUNDING = 0.3
"""Below this share, noise is measured before a difference is believed."""


@dataclass(frozen=True)
class Runs:
    """How the command is run, on whichever side."""

    command: Command
    steps: int
    disk_limit: float
    """Gigabytes, for the whole tensors of both looks."""


@dataclass
class Look:
    """The old run, with its track. The first look is at the training as it is, and the second is without chance."""

    runs: Runs
    old: Run
    track: Path
    without_chance: bool
    noise: dict[Quantity, float] = field(default_factory=dict)

    def follow(self, environment: Environment, jitter: float = 0) -> Run:
        tracking = Tracking(follow=self.track, without_chance=self.without_chance, jitter=jitter)
        run = record(self.runs.command, environment, self.runs.steps, tracking)
        if (
            run.recording.outcome.kind != Kind.OK
            and run.recording.outcome.signature != self.old.recording.outcome.signature
        ):
            return self._by_itself(environment, run)
        return run

    def _by_itself(self, environment: Environment, failed: Run) -> Run:
        """A failure may be our doing, if the old run's tensors did not fit."""
        if not failed.result.outcome.on_import:
            alone = record(
                self.runs.command, environment, self.runs.steps, Tracking(without_chance=self.without_chance)
            )
            if alone.recording.outcome.signature != failed.recording.outcome.signature:
                return alone
        return failed

    def findings(self, new: Recording) -> Findings:
        return find_differences(self.old.recording, new, Tolerance(self.noise), by_loaders=self.without_chance)

    def measure_noise(self, old: Environment) -> None:
        """Run the old side with each weight moved by its last bits, and see how far that carries."""
        steps = (step for process in self.old.recording.processes for step in process.steps)
        unit = epsilon(*(each.precision for step in steps for each in step.passes.values()))
        jittered = self.follow(old, 4 * unit if unit == SINGLE else 0.75 * unit).recording
        tolerance = Tolerance(dict.fromkeys(("data", "output", "loss", "gradient"), _MAY_BE_ROUNDING / 4))
        find_differences(self.old.recording, jittered, tolerance)
        self.noise = {quantity: share for quantity, share in tolerance.seen.items() if math.isfinite(share)}


@dataclass
class Comparison:
    old: Recording
    new: Recording
    findings: Findings
    """Of the first look."""
    differences: list[Difference]
    unrepeatable: list[Difference] = field(default_factory=list)
    """By which one side differs from itself."""
    unjudged: set[int] = field(default_factory=set)
    outputs: tuple[str, str] = ("", "")
    looks: list[Look] = field(default_factory=list)
    search_with: dict[tuple[str, str], tuple[Look, Difference]] = field(default_factory=dict)
    """For each difference, the look that shows it most plainly, and how it shows there."""


def compare_recordings(old: Recording, new: Recording) -> Comparison:
    findings = find_differences(old, new, Tolerance())
    return Comparison(old, new, findings, findings.differences, unjudged=findings.unjudged)


def compare_with_recording(runs: Runs, old: Recording | Environment, new: Recording | Environment) -> Comparison:
    """One side is a recording, which has no track to follow."""
    live = old if isinstance(old, Environment) else new
    assert isinstance(live, Environment)
    tell(f"Recording {live.name}.")
    run = record(runs.command, live, runs.steps)
    comparison = compare_recordings(*(side if isinstance(side, Recording) else run.recording for side in (old, new)))
    comparison.outputs = (run.result.output, "") if live is old else ("", run.result.output)
    if comparison.differences:
        tell(f"Recording {live.name} again, to see whether it repeats itself.")
        again = record(runs.command, live, runs.steps)
        _set_aside(comparison, find_differences(run.recording, again.recording, Tolerance()))
    return comparison


@contextlib.contextmanager
def compare_environments(runs: Runs, old: Environment, new: Environment) -> Iterator[Comparison]:
    """The tracks stay for as long as it is open, so that a search can follow them too."""
    with scratch_folder() as folder:
        tell(f"Recording the old side, {old.name}.")
        first = _look(runs, old, folder / "first", without_chance=False)
        tell(f"Recording the new side, {new.name}.")
        run = first.follow(new)
        findings = first.findings(run.recording)
        outputs = first.old.result.output, run.result.output
        comparison = Comparison(first.old.recording, run.recording, findings, [], outputs=outputs, looks=[first])
        if findings.differences:
            tell("Recording the old side again, to see whether it repeats itself.")
            itself = first.findings(first.follow(old).recording)
            findings = comparison.findings = _beyond_noise(first, old, run.recording)
            comparison.differences, comparison.unjudged = findings.differences, findings.unjudged
            comparison.search_with = {each.identity: (first, each) for each in findings.differences}
            if findings.unjudged or findings.hides_data or findings.of("data", "randomness"):
                _look_again(comparison, runs, old, new, folder / "second")
            _set_aside(comparison, itself)
        yield comparison


def _look(runs: Runs, old: Environment, track: Path, *, without_chance: bool) -> Look:
    track.mkdir()
    room = int(min(runs.disk_limit * 2**30 / 2, shutil.disk_usage(track).free / 2))
    run = record(runs.command, old, runs.steps, Tracking(leave_in=track, room=room, without_chance=without_chance))
    return Look(runs, run, track, without_chance)


def _beyond_noise(look: Look, old: Environment, new: Recording) -> Findings:
    findings = look.findings(new)
    is_followed = any(step.on_track for process in new.processes for step in process.steps)
    if is_followed and any(each.size is not None and each.size < _MAY_BE_ROUNDING for each in findings.differences):
        tell("Recording the old side with its weights rounded otherwise, to measure its noise.")
        look.measure_noise(old)
        return look.findings(new)
    return findings


def _look_again(comparison: Comparison, runs: Runs, old: Environment, new: Environment, track: Path) -> None:
    """Other batches or other random numbers change every loss and gradient, and so may hide another difference."""
    tell("Recording both sides without dropout, and with the same batches, to see what else differs.")
    look = _look(runs, old, track, without_chance=True)
    run = look.follow(new)
    ends = [(before.outcome.signature, before.step_count) for before in (comparison.old, comparison.new)]
    if ends != [(again.outcome.signature, again.step_count) for again in (look.old.recording, run.recording)]:
        return  # The command cannot take it.
    first, second = comparison.findings, _beyond_noise(look, old, run.recording)
    layers = [name for each in second.of("loss") if each.aspect == "layer" for name in each.names]

    def holds(difference: Difference) -> bool:
        if difference.kind == "randomness":  # A layer that also differs without dropout computes something else.
            return not set(layers) & set(difference.names)
        if difference.kind == "loss" or (difference.kind == "gradient" and first.of("data")):
            return bool(second.of("loss", "gradient")) or difference.step in second.unjudged
        return True

    kept = {each.identity: each for each in comparison.differences if holds(each)}
    for each in first.of("randomness") if second.of("loss") else ():  # Its two losses are not its own doing alone.
        if each.identity in kept:
            kept[each.identity] = replace(each, text=each.text.partition(" The loss is")[0])
    for each in second.of("loss", "gradient", "update", *(["data"] if first.hides_data else [])):  # type: ignore[arg-type]
        is_known = each.kind == "loss" and each.identity not in kept and any(kind == "loss" for kind, _ in kept)
        if not is_known or len(second.of("loss")) > 1:
            kept.setdefault(each.identity, each)
            comparison.search_with[each.identity] = look, each
    comparison.differences, comparison.unjudged = in_order(kept.values()), second.unjudged
    comparison.looks.append(look)


def _set_aside(comparison: Comparison, itself: Findings) -> None:
    """What a side does not repeat says nothing about the upgrade, and neither does what may follow from it."""
    comparison.unrepeatable = itself.differences
    kinds: set[str] = {each.kind for each in itself.differences} | ({"data"} if itself.hides_data else set())
    if kinds & {"initial_weights", "data", "randomness", "loss"}:
        kinds |= {"initial_weights", "data", "randomness"}
    if kinds & {"loss", "gradient"} or (itself.unjudged and len(comparison.looks) < 2):
        kinds |= {"loss", "gradient"}
    if kinds & {"outcome", "steps", "parameters"}:
        kinds |= set(KINDS)
    comparison.differences = [each for each in comparison.differences if each.kind not in kinds]
