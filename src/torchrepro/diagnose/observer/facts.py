"""What one process has seen of its training. The observer fills it in, and the symptoms read it.

A `step` counts the optimizer steps that came before. A `place` is `FILE:LINE` in the user's own code, or empty.
"""

from __future__ import annotations

from dataclasses import dataclass, field

SUFFIX = ".facts"


@dataclass
class Moment:
    step: int
    place: str
    names: list[str] = field(default_factory=list)


@dataclass
class Weight:
    size: int
    model: str | None
    """The prefix of its model's names, or None if only an optimizer has it."""
    is_buffer: bool
    initial: int
    """A checksum of a sample of its elements."""
    latest: int
    was_trainable: bool = False
    """In some backward pass."""
    is_held: bool = False
    """By an optimizer: now, or when that stepped."""
    has_gradient: bool = False
    has_nonzero_gradient: bool = False
    moved_at: int | None = None


@dataclass
class Layer:
    """A module with parameters of its own that was called. They are listed in the order of their first calls."""

    first: Moment
    kind: str
    input_shape: list[int]
    has_cut_input: bool
    """Its first input is outside the graph, and is neither data nor an earlier layer's input."""
    follows_the_last: bool
    """That input has the values which the layer before it gave."""
    is_in_train_mode: bool
    is_sequence_first: bool
    is_flagged_frozen: bool
    """It, or a module around it, has the attribute `requires_grad = False`."""
    ran_with_grad: bool = False
    ran_trainable: bool = False
    ran_in_checkpoint: bool = False
    """Without grad, as in the first pass of reentrant checkpointing."""
    had_rows: bool = False
    statistics_updated: Moment | None = None
    statistics_updated_in_backward: Moment | None = None
    """Only with torch's default momentum. Another one may have been chosen to allow for it."""


@dataclass
class Loss:
    """The calls of one loss function from one place."""

    function: str
    first: Moment
    input_shape: list[int]
    target_shape: list[int]
    is_reduced: bool
    calls: int = 0
    given_probabilities: int = 0
    given_positive_values: int = 0
    without_labels: int = 0
    first_without_labels: int | None = None


@dataclass
class Optimizer:
    built: Moment
    kind: str
    is_torchs: bool
    names: list[str] = field(default_factory=list)
    has_momentum: bool = False
    started_with_state: bool = False
    half_precision_elements: int = 0
    """Sampled elements of 16-bit weights that a step at the full rate should have moved."""
    half_precision_unmoved: int = 0
    half_precision_names: list[str] = field(default_factory=list)


@dataclass
class Mode:
    """Of a model, or a part that is called by itself, whose weights a step trains."""

    place: str
    is_eval: bool
    """Every layer that the step trains ran in eval mode alone."""
    switched_off: list[str]
    """Dropout and norm layers that ran in eval mode alone."""
    unmeasured_norms: list[str]
    """Those among them that train, and normalise by statistics which they never gathered."""


@dataclass
class Step:
    place: str
    optimizer: int
    rate: float
    """The highest among its groups."""
    full_rate: float
    """What a scheduler scales."""
    has_gradient: bool
    has_moved: bool = False
    update: list[float] = field(default_factory=list)
    """A summary of the update of the models' weights."""
    batch: int | None = None
    """A checksum of the data that the models and the loss functions got."""
    uncleared: list[str] = field(default_factory=list)
    """Weights whose gradient still holds one that an earlier step applied."""
    frozen_moved: list[str] = field(default_factory=list)
    frozen_aliases: list[str] = field(default_factory=list)
    """Frozen weights that share their memory with one that it moved."""
    modes: dict[str, Mode] = field(default_factory=dict)
    pass_place: str = ""
    backward_place: str = ""
    weights: int = 0
    """A checksum of the models' weights before it."""


@dataclass
class Scheduler:
    built: Moment
    kind: str
    optimizer: int
    counts_steps: bool
    """It is of a kind that is stepped after every batch, and never after an epoch."""
    half_period: int | None
    """Of a cosine that has no restarts."""
    steps: int = 0


@dataclass
class Clipping:
    first: Moment
    calls_in_time: int = 0
    """While gradients were waiting for their step."""
    empty_calls: int = 0
    """Those of them that got none."""
    scale: float = 1
    """What the gradients were still multiplied by, if the limit is below that."""


@dataclass
class Epoch:
    first: Moment
    length: int | None
    shuffle_seed: int | None
    """Both are known only of a DistributedSampler that shuffles."""
    batches: int = 0
    backward_passes: int = 0


@dataclass
class Load:
    """The last call of `load_state_dict` on one model."""

    at: Moment
    given: list[str]
    """The first few keys, as for `wanted`."""
    wanted: list[str]
    matched: int
    aliased_since: int | None
    """The step at which the state was taken, if all its tensors are the live weights."""


@dataclass
class Adapters:
    met: Moment
    unmatched_targets: list[str]
    unadapted_names: list[str]
    bypassed: list[str]
    """Adapters on a layer whose weight its parent reads without calling it."""


@dataclass
class Worker:
    loader: str
    """The same for the workers of one epoch of one loader."""
    dataset: str
    place: str = ""
    generators: dict[str, list[int]] = field(default_factory=dict)
    """Checksums of each random generator before and after its first batch."""
    samples: list[int | None] = field(default_factory=list)
    """Checksums of the first samples of an IterableDataset."""


@dataclass
class NotFinite:
    at: Moment
    where: str
    """input, output, loss, gradient or update."""
    has_reached_weights: bool = False


@dataclass
class Facts:
    pid: int
    executable: str
    prefix: str
    rank: int = 0
    ranks: int = 1
    is_stopped: bool = False
    has_ended: bool = False
    """By itself, and with no error. The host fills this in."""
    is_compiled: bool = False
    is_sharded: bool = False
    """Some weight is a DTensor."""
    libraries: list[str] = field(default_factory=list)
    """The top-level modules that it has imported."""
    wrappers: list[str] = field(default_factory=list)
    """Any of DDP, FSDP, FSDP2 and DeepSpeed."""
    circumstances: dict[str, bool] = field(default_factory=dict)
    """What tells the causes of an error apart. `corpus/symptoms.py` describes each."""

    weights: dict[str, Weight] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    """Modules that a model keeps in a plain container."""
    adapters: Adapters | None = None
    loads: list[Load] = field(default_factory=list)
    """Only those that may have been futile."""
    loaded_states: list[str] = field(default_factory=list)
    """The first key of each state that some model took."""

    passes: int = 0
    layers: dict[str, Layer] = field(default_factory=dict)
    training_pass: Moment | None = None
    """The first with grad and in train mode, once there is an optimizer."""
    rebuilt_layer: Moment | None = None
    kept_graphs: Moment | None = None
    evaluations: list[int] = field(default_factory=list)
    """The steps before which a model that has trainable weights ran in eval mode under no_grad."""
    predictions_in_train_mode: list[Moment] = field(default_factory=list)
    """The first in each step."""
    losses: list[Loss] = field(default_factory=list)
    outer_difference: Moment | None = None
    """A loss written by hand subtracts n constants from n values, and gets n by n."""
    labels_shifted_twice: Moment | None = None
    not_finite: NotFinite | None = None

    backward_passes: int = 0
    first_backward: Moment | None = None
    discarded: list[Moment] = field(default_factory=list)
    """Backward passes all of whose gradients were cleared before any step, the first in each step."""
    backward_alone_unsynced: Moment | None = None
    clippings: list[Clipping] = field(default_factory=list)

    optimizers: list[Optimizer] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    skipped_steps: int = 0
    """By a GradScaler."""
    schedulers: list[Scheduler] = field(default_factory=list)

    loaders: list[list[Epoch]] = field(default_factory=list)
    worker: Worker | None = None
    end_token_masked: Moment | None = None
