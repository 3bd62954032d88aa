"""A recording: what `record` writes, and `compare` reads."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field

from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.system.documents import Document, Record, read_document
from torchrepro.system.files import read_text

SIZE_LIMIT = 256 * 2**20

Summary = Annotated[list[float], Field(min_length=1)]
"""A tensor's norm, then some sums with fixed random signs. A norm of -1 says that it is not finite."""
Change = tuple[float, Summary]
"""The norm of a sample of a weight's elements, and how those elements changed."""
RandomState = int
"""A checksum of it."""
Settings = dict[str, bool | float | list[float]]


class Part(Record):
    model_config = ConfigDict(ser_json_inf_nan="strings")


class Weight(Part):
    """A parameter, or a buffer that a checkpoint would hold."""

    model: str | None = None
    """The prefix of its model's names. None for a tensor that only an optimizer holds."""
    shape: list[int]
    dtype: str
    trainable: bool
    is_buffer: bool
    initial: Summary
    step: int
    """In which it was first seen."""
    is_late: bool
    """It was first seen after a forward pass that may have used it."""
    is_set: bool
    """To the old run's value, once its own was noted."""


class Data(Part):
    shape: list[int]
    dtype: str
    summary: Summary | None = None
    checksum: int | None = None
    """In place of a summary, for whole numbers."""
    ignored: int | None = None
    """How many are -100, the label that losses leave out."""


class ForwardPass(Part):
    """An outermost call of a module, or of a loss function, with gradients on."""

    name: str
    inputs: dict[str, Data]
    counts: dict[str, float]
    has_old_data: bool = False
    """Its inputs were replaced by the old run's, once they were noted."""
    modules: dict[str, bool] = Field(default_factory=dict)
    """Whether each is in train mode, for those to which that may matter."""
    precision: str | None = None
    """The dtype of 16 bits in which it computed, if any."""
    random: RandomState | None = None
    """Going in. None where it goes on from another pass."""
    layers: list[tuple[str, int, Summary, RandomState]]
    """Each module as it returned: its name, the size and summary of its first output, and the random state."""
    loss: float | None = None


class Group(Part):
    weights: list[str]
    settings: Settings
    applied: Settings | None = None
    """Where the old run's were put in place of its own."""


class Step(Part):
    """All that led up to one call of an optimizer's `step`."""

    random: RandomState
    moved: dict[str, Change]
    """Weights that changed since the last step ended."""
    switched: list[str]
    """Weights that have been frozen or unfrozen since they were first seen."""
    batches: list[dict[str, Data]]
    """As loaders gave them."""
    passes: dict[str, ForwardPass]
    losses: list[tuple[float, RandomState]]
    """One for each backward pass."""
    gradients: dict[str, Summary]
    """After the last backward pass."""
    final_gradients: dict[str, Summary] | None = None
    """As the optimizer got them, where those are others, as after clipping."""
    optimizer: str
    groups: list[Group]
    updates: dict[str, Change]
    is_iterative: bool
    """The optimizer ran the model several times, as LBFGS does."""
    on_track: bool
    """It started from the old run's weights, and the optimizer got the old run's gradients."""

    @property
    def loss(self) -> float:
        return sum(loss for loss, _ in self.losses)

    @property
    def rate(self) -> float | None:
        rates = (group.settings.get("lr") for group in self.groups if group.weights)
        return next((rate for rate in rates if isinstance(rate, float)), None)


class Process(Part):
    number: int
    """Among those of its rank, where a command trains in several, one after another."""
    rank: int
    libraries: list[str] = Field(default_factory=list)
    planned_steps: int | None = None
    stopped: bool = False
    """It would have gone on."""
    weights: dict[str, Weight]
    steps: list[Step]


class Recorded(Part):
    python: str
    packages: dict[str, str]
    step_limit: int
    outcome: Kind
    message: str
    rank: int | None = None


class Recording(Document, Part):
    recorded: Recorded
    processes: list[Process]

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.recorded.outcome, self.recorded.message, rank=self.recorded.rank)

    @property
    def step_count(self) -> int:
        first = min((process.rank for process in self.processes), default=0)
        return sum(len(process.steps) for process in self.processes if process.rank == first)

    def first(self, steps: int) -> Self:
        """As if it had been stopped after so many steps."""
        processes: list[Process] = []
        for process in self.processes:
            if processes and processes[-1].stopped and process.number > processes[-1].number:
                break
            is_cut = len(process.steps) > steps
            processes.append(
                process.model_copy(update={"steps": process.steps[:steps], "stopped": True}) if is_cut else process
            )
        facts: dict[str, object] = {"step_limit": min(steps, self.recorded.step_limit)}
        if any(len(process.steps) > steps for process in self.processes):
            facts |= {"outcome": Kind.OK, "message": "", "rank": None}
        return self.model_copy(update={"processes": processes, "recorded": self.recorded.model_copy(update=facts)})

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True) + "\n"


def is_recording(path: Path) -> bool:
    """Also one that is cut short, or of a later format, so that the message can say so."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if b"{" not in file.read(16):
            return False
    return bool(re.search(r'"(recorded|processes)"\s*:|"schema"\s*:\s*(?!1\b)\d', read_text(path, SIZE_LIMIT)))


def read_recording(path: Path) -> Recording:
    return read_document(path, Recording, "recording", SIZE_LIMIT)
