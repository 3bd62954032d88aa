"""The answer of a comparison as plain data: what --json writes, and what the reports are made from."""

import re
from collections.abc import Mapping, Sequence

from pydantic import Field

from torchrepro.bisect.summary import Found
from torchrepro.compare.comparison import Comparison
from torchrepro.compare.findings import Difference
from torchrepro.compare.record import NO_STEP
from torchrepro.compare.recording import Part, Recording
from torchrepro.corpus.outcomes import DifferenceKind, Kind
from torchrepro.corpus.versions import version_changes
from torchrepro.errors import CouldNotRun, Exit
from torchrepro.system.documents import Document


class KnownCase(Part):
    case: str
    title: str
    side: str
    """`old` or `new`: the one that has this failure."""
    fixes: list[str]


class Reported(Part):
    kind: DifferenceKind
    step: int
    names: list[str]
    text: str
    old: str
    new: str
    rank: int
    changes: list[Found] | None = None
    unreliable: list[Found] | None = None
    """Boundaries at which a repeat gave something else."""
    not_found: str | None = None
    """Why the search names no release."""
    cases: list[KnownCase] = Field(default_factory=list)


class SideSummary(Part):
    name: str
    python: str
    packages: dict[str, str]
    libraries: list[str]
    """Those that the training went through."""
    outcome: str
    ranks: int
    stopped: bool
    losses: list[float]
    rates: list[float | None]
    output: str = Field(default="", exclude=True)


class Summary(Document, Part):
    differences: list[Reported]
    unrepeatable: list[Reported]
    """By which a side differs from itself."""
    steps: int
    """How many were compared."""
    on_track: bool
    """Whether the new run was put back on the old run's track."""
    undecided: str | None = None
    """Why the lack of a difference would not mean that the runs are the same."""
    remarks: list[str]
    old: SideSummary
    new: SideSummary
    versions: dict[str, tuple[str | None, str | None]]
    by_layer: dict[str, dict[str, dict[int, float]]] = Field(exclude=True)

    @property
    def exit_code(self) -> Exit:
        if any(each.unreliable for each in self.differences):
            return Exit.COULD_NOT_RUN
        return Exit.CHANGED if self.differences else Exit.COULD_NOT_RUN if self.undecided else Exit.AS_EXPECTED


def summarise(
    names: Sequence[str],
    comparison: Comparison,
    remarks: Sequence[str],
    culprits: Mapping[tuple[str, str], list[Found] | str] | None = None,
) -> Summary:
    old, new = comparison.old, comparison.new
    if not (old.step_count or new.step_count or comparison.differences):
        cause = NO_STEP if new.outcome.kind == Kind.OK else f"Both sides fail before their first step: {new.outcome}"
        tail = "\n".join(comparison.outputs[1].strip().splitlines()[-10:])
        raise CouldNotRun(cause + f"\nThe command's last output:\n{tail}" * bool(tail))
    undecided = None
    if comparison.unrepeatable:
        undecided = "The command does not repeat itself, even with a seed from outside."
    elif new.outcome.kind != Kind.OK and not comparison.differences:
        undecided = f"Both sides fail after {new.step_count} steps: {new.outcome}"
    return Summary(
        differences=[_reported(each, (culprits or {}).get(each.identity)) for each in comparison.differences],
        unrepeatable=[_reported(each, None) for each in comparison.unrepeatable],
        steps=min(old.step_count, new.step_count),
        on_track=bool(comparison.looks),
        undecided=undecided,
        remarks=[*_missing_modules(names, comparison), *_limits(comparison), *remarks],
        old=_side(names[0], old, comparison.outputs[0]),
        new=_side(names[1], new, comparison.outputs[1]),
        versions=version_changes(old.recorded.packages, new.recorded.packages),
        by_layer=comparison.findings.by_layer,
    )


def _reported(difference: Difference, answer: list[Found] | str | None) -> Reported:
    found = answer if isinstance(answer, list) else []
    return Reported(
        **{key: getattr(difference, key) for key in ("kind", "step", "names", "text", "old", "new", "rank")},
        changes=None if answer is None else [each for each in found if not each.repeat_gave],
        unreliable=[each for each in found if each.repeat_gave] or None,
        not_found=answer if isinstance(answer, str) else None,
    )


def _missing_modules(names: Sequence[str], comparison: Comparison) -> list[str]:
    """A side that we build has only its pins, and the upgrade is not to blame for that."""
    errors = (side.outcome.message for side in (comparison.old, comparison.new))
    found = (re.match(r"ModuleNotFoundError: No module named '(\w+)'", error) for error in errors)
    return [
        f"{name} has no module {match[1]}. If your project needs that package, add it to the side, as by --with."
        for name, match in zip(names, found, strict=True)
        if match
    ]


def _limits(comparison: Comparison) -> list[str]:
    remarks = []
    steps = comparison.new.processes[0].steps[: comparison.old.step_count] if comparison.new.processes else []
    loose = [number for number, step in enumerate(steps) if not step.on_track]
    if loose and comparison.looks:
        remarks.append(
            f"From step {loose[0]} on, the new run was not put back on the old run's track, so the comparison is "
            "coarser. The usual cause is that the old run's tensors passed --disk-limit."
        )
    if comparison.unjudged and comparison.differences:
        first, count = min(comparison.unjudged), len(comparison.unjudged)
        where = f"step {first}" if count == 1 else f"{count} steps from step {first} on"
        advice = "" if comparison.looks else " Compare two environments to see past it."
        remarks.append(f"In {where}, a difference above may hide another in the loss or the gradients.{advice}")
    return remarks


def _side(name: str, recording: Recording, output: str) -> SideSummary:
    ranks = {process.rank for process in recording.processes}
    steps = [step for process in recording.processes if process.rank == min(ranks) for step in process.steps]
    return SideSummary(
        name=name,
        python=recording.recorded.python,
        packages=recording.recorded.packages,
        libraries=sorted({library for process in recording.processes for library in process.libraries}),
        outcome=str(recording.outcome),
        ranks=len(ranks),
        stopped=any(process.stopped for process in recording.processes),
        losses=[step.loss if step.losses else float("nan") for step in steps],
        rates=[step.rate for step in steps],
        output=output,
    )
