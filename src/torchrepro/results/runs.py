"""The results file: what every variant did in one environment. It holds no timings and no paths."""

import datetime
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from torchrepro.corpus.case_file import Role
from torchrepro.corpus.cases import Cell
from torchrepro.corpus.law_verdicts import judge_law
from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.libraries import versions_in_use
from torchrepro.corpus.outcomes import Device, Kind, Outcome
from torchrepro.corpus.verdicts import Status, Verdict, judge
from torchrepro.corpus.versions import Versions
from torchrepro.environments.environment import Environment
from torchrepro.errors import Exit
from torchrepro.system.console import one_line
from torchrepro.system.documents import Document, Record

Name = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=200)]
"""It becomes part of file names and commands."""


MOST_SHARDS = 256
"""GitHub's limit on the jobs of one matrix."""
_DATED_NAME = re.compile(r"(.*)-\d{4}-\d\d-\d\d")


class Result(Record):
    case: Name
    variant: Name
    role: Role | Literal["law"]
    outcome: Kind
    message: str
    verdict: Verdict
    status: Status = Field(
        default_factory=lambda given: _rough_status(given), description="The outcome in plain words."
    )
    expected: str | None = Field(
        default=None, description="What the case file expects, where the verdict is not 'expected'."
    )
    regression: Literal[True] | None = Field(
        default=None, description="It fails where it should work, or fails silently where it should raise or warn."
    )
    warnings: list[str] | None = Field(default=None, description="Those that the case file names and that appeared.")
    warning_missing: Literal[True] | None = None
    cause: str | None = Field(default=None, description="The defect or the case that explains why a law fails.")
    rank: int | None = None
    device: Device | None = Field(default=None, description="Given where the variant ran on GPUs.")
    simulated: str | None = None
    note: str | None = None
    left_out: Literal[True] | None = Field(default=None, description="It was skipped, as no change can reach it.")
    detail: str | None = Field(default=None, description="The end of the output and the traceback, for a surprise.")

    @classmethod
    def of(cls, cell: Cell, versions: Versions, outcome: Outcome, device: Device = Device.CPU) -> Self:
        case, variant = cell.case, cell.variant
        judgement = judge(cell, versions, outcome, device)
        declared = dict.fromkeys(one_line(each.warns) for each in (variant, *variant.changes) if each.warns)
        return cls(
            case=case.id,
            variant=cell.name,
            role=variant.role,
            outcome=outcome.kind,
            message=outcome.message,
            verdict=judgement.verdict,
            status=judgement.status,
            expected=None if judgement.verdict == Verdict.EXPECTED else judgement.expected or None,
            regression=judgement.regression or None,
            warnings=[text for text in declared if any(text in seen for seen in outcome.warnings)] or None,
            warning_missing=judgement.warning_missing or None,
            rank=outcome.rank,
            simulated=case.file.simulated and one_line(case.file.simulated),
            device=Device.CUDA if case.gpus_needed(device) and outcome.kind.is_judged else None,
            detail=outcome.detail or None if judgement.verdict.surprising else None,
        )

    @classmethod
    def of_law(cls, cell: LawCell, versions: Versions, outcome: Outcome, *, ran_before: bool = False) -> Self:
        judgement = judge_law(cell, versions, outcome, ran_before=ran_before)
        return cls(
            case=cell.law.id,
            variant=cell.subject,
            role="law",
            outcome=outcome.kind,
            message=outcome.message,
            verdict=judgement.verdict,
            status=judgement.status,
            expected=None if judgement.verdict == Verdict.EXPECTED else judgement.expected or None,
            regression=judgement.regression or None,
            cause=judgement.cause,
            rank=outcome.rank,
            detail=outcome.detail or None if judgement.verdict.surprising else None,
        )

    @classmethod
    def of_left_out(cls, cell: Cell | LawCell) -> Self:
        case, _, variant = cell.id.partition(":")
        return cls(
            case=case,
            variant=variant,
            role=cell.variant.role if isinstance(cell, Cell) else "law",
            outcome=Kind.SKIPPED,
            message="left out: nothing that it executed has changed since the trace",
            verdict=Verdict.SKIPPED,
            left_out=True,
        )

    @property
    def id(self) -> str:
        return f"{self.case}:{self.variant}"

    @property
    def observed(self) -> Outcome:
        return Outcome(self.outcome, self.message, tuple(self.warnings or ()), self.rank, self.detail or "")


def _rough_status(given: dict[str, Any]) -> Status:
    """For a file from another writer, with only the keys that are required."""
    kind = given.get("outcome")
    if kind in (Kind.SKIPPED, Kind.ERROR):
        return Status.SKIPPED if kind == Kind.SKIPPED else Status.ERROR
    good, bad = {
        "fix": (Status.FIX_WORKS, Status.FIX_STOPPED_WORKING),
        "law": (Status.HOLDS, Status.VIOLATED),
        "false_fix": (Status.FALSE_FIX_PASSES, Status.FALSE_FIX_FAILS),
    }.get(given.get("role", ""), (Status.FIXED_UPSTREAM, Status.REPRODUCES))
    if kind != Kind.OK and bad == Status.REPRODUCES and given.get("verdict") == Verdict.CHANGED:
        return Status.DIFFERENT_ERROR
    return good if kind == Kind.OK else bad


class RunInfo(Record):
    """Where a run took place, as its file says under the key `environment`."""

    name: str
    python: str
    packages: dict[str, str]
    lightning: str | None = None
    date: datetime.date | None = None
    device: Device = Device.CPU
    gpus: list[str] | None = None
    # A file that does not have these two says them by its name.
    series: str | None = Field(
        default_factory=lambda given: (dated := _DATED_NAME.fullmatch(given.get("name", ""))) and dated[1],
        description="Of the runs of one series, the dashboard shows the newest as a column and the rest as history.",
    )
    development: Literal[True] | None = Field(
        default_factory=lambda given: given.get("name", "").startswith("main-") or None,
        description="It ran development branches, and says nothing about what users get today.",
    )
    error: str | None = Field(default=None, description="Why the environment could not be built.")
    impossible: str | None = Field(default=None, description="Why these versions cannot be installed together.")

    @model_validator(mode="after")
    def _lightning_is_installed(self) -> Self:
        if self.lightning and self.lightning not in self.packages:
            raise ValueError(f"lightning is {self.lightning!r}, which is not among the packages.")
        return self

    @classmethod
    def of(cls, environment: Environment) -> Self:
        return cls.model_validate(environment, from_attributes=True)

    @property
    def versions(self) -> dict[str, str]:
        return versions_in_use(self.python, self.packages, [self.lightning or ""])

    @property
    def was_built(self) -> bool:
        return not (self.error or self.impossible)


class Shard(Record):
    """Which part of a run this is. `cases` and `laws` are digests of how those were divided, if the run has any."""

    index: int = Field(ge=1)
    count: int = Field(ge=1, le=MOST_SHARDS)
    cases: str | None = None
    laws: str | None = None

    @model_validator(mode="after")
    def _is_one_of_them(self) -> Self:
        if self.index > self.count:
            raise ValueError(f"there is no shard {self}.")
        return self

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    @property
    def suffix(self) -> str:
        """For the name of a file, so that all the shards of a run can lie in one folder."""
        return f".shard-{self.index}-of-{self.count}"


class Run(Document):
    """What every variant did in one environment."""

    environment: RunInfo
    shard: Shard | None = None
    subjects: dict[str, list[str]] | None = Field(default=None, description="Those of the laws, by their listing.")
    results: list[Result]

    def of_cases(self) -> Self:
        shard = self.shard.model_copy(update={"laws": None}) if self.shard and self.shard.cases else None
        results = [result for result in self.results if result.role != "law"]
        return self.model_copy(update={"shard": shard, "subjects": None, "results": results})

    def of_laws(self) -> Self:
        shard = self.shard.model_copy(update={"cases": None}) if self.shard and self.shard.laws else None
        return self.model_copy(update={"shard": shard, "results": [r for r in self.results if r.role == "law"]})

    def for_the_record(self, earlier: "Run | None", order: Sequence[str]) -> Self:
        """With the results of an earlier record for the variants in `order` that did not run this time.

        Tracebacks and notes stay out: they differ between machines, and would drown a diff.
        """
        same = earlier and earlier.environment.packages == self.environment.packages
        known = {result.id: result for result in (*(earlier.results if earlier and same else ()), *self.results)}
        bare = [known[name].model_copy(update={"detail": None, "note": None}) for name in order if name in known]
        return self.model_copy(update={"results": bare})


def exit_code(results: Collection[Result], *, only_regressions: bool = False) -> Exit:
    verdicts = {result.verdict for result in results}
    if Verdict.ERROR in verdicts or (verdicts <= {Verdict.SKIPPED} and not any(each.left_out for each in results)):
        return Exit.COULD_NOT_RUN
    failed = any(result.regression for result in results) if only_regressions else Verdict.CHANGED in verdicts
    return Exit.CHANGED if failed else Exit.AS_EXPECTED


def tally(results: Iterable[Result]) -> str:
    counts = Counter[str]("left out" if result.left_out else result.verdict for result in results)
    words: dict[str, str] = {Verdict.EXPECTED: "as expected", Verdict.ERROR: "could not be judged"}
    return ", ".join(f"{counts[name]} {words.get(name, name)}" for name in (*Verdict, "left out") if counts[name])
