"""What we know about each library. To add one, add an entry to LIBRARIES."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name


@dataclass(frozen=True)
class Indexed:
    """How much of a library the API index holds. The patterns match whole names of modules."""

    names_only: str = ""
    """Of these, the names at the top, and nothing inside classes and functions."""
    unread: str = ""
    """Of these, only that they exist."""
    patching: str = ""
    """These put old names back into other modules as they are imported."""
    unsure: str = ""
    """This one matches names in a module, which may be there although no file defines them."""
    subclassed: tuple[str, ...] = ()
    """The classes from which people derive their own, by their paths in the package."""


@dataclass(frozen=True)
class Library:
    name: str
    repository: str
    """On GitHub. Bisect links to it."""
    tag_prefix: str = "v"
    older_name: str | None = None
    """Another distribution with the same code. It goes further back, so it is the one that we install."""
    shown: bool = True
    """Reports show its version."""
    follow_main: bool = False
    """`nightly --upstream` builds its default branch, so it must be pure Python."""
    traces: tuple[str, ...] = ()
    """Text by which `diagnose` knows it in a traceback."""
    seldom_in_tracebacks: bool = False
    undeclared: Mapping[str, str] = field(default_factory=dict)
    """Packages that it imports without declaring them, each with the releases that do."""
    indexed: Indexed | None = None
    """None if the API index leaves it out."""
    companion: bool = False
    """Others bring it along, so a project may use it without naming it."""

    @property
    def distributions(self) -> tuple[str, ...]:
        return (self.name, self.older_name) if self.older_name else (self.name,)


_OF_TORCH = Indexed(
    unread=r"torch\.(?!(amp|autograd|cuda|distributed|nn|optim|utils|serialization|_six|_utils|jit|hub|onnx)\b)\w+"
    r"|torch\.(jit|onnx)\.\w+"
    r"|torch\.nn\.(?!(modules|parallel|utils|functional|init|parameter)\b)\w+"
    r"|torch\.utils\.(?!(data|checkpoint|_pytree)\b)\w+|torch\.utils\.data\.(datapipes|communication)"
    r"|torch\.distributed\.(?!(distributed_c10d|fsdp|checkpoint|device_mesh)\b)\w+",
    subclassed=("optim.Optimizer", "optim.lr_scheduler._LRScheduler", "utils.data.DataLoader", "utils.data.Sampler"),
)
_OF_TRANSFORMERS = Indexed(
    names_only=r"transformers\.models\.(?!(auto|bert|gpt2|llama|mistral|qwen2|t5|whisper)\.).*",
    unread=r"transformers\..*\b(convert_\w+_to_\w+|modular_\w+|modeling_(tf|flax)_\w+|dummy_\w+)",
    unsure=r"(TF|Flax|FLAX)[A-Z_]\w+|\w+(Tokenizer|TokenizerFast|ImageProcessorFast)|image_processing_\w+_fast",
    subclassed=("Trainer", "TrainingArguments", "TrainerCallback", "PreTrainedModel", "PreTrainedTokenizer", "Cache"),
)
_OF_LIGHTNING = Indexed(
    unread=r"lightning\.(app|data|store)",
    patching=r".*\._graveyard\..*",
    subclassed=("LightningModule", "Callback", "Trainer", "LightningDataModule"),
)
_OF_TRL = Indexed(subclassed=("SFTTrainer", "DPOTrainer", "GRPOTrainer", "SFTConfig", "DPOConfig", "GRPOConfig"))

LIBRARIES = (
    Library("torch", "pytorch/pytorch", undeclared={"numpy": "==1.4.0"}, indexed=_OF_TORCH, companion=True),
    Library(
        "transformers", "huggingface/transformers", follow_main=True, traces=("transformers",), indexed=_OF_TRANSFORMERS
    ),
    Library("peft", "huggingface/peft", follow_main=True, traces=("peft", "lora_"), indexed=Indexed()),
    Library(
        "accelerate",
        "huggingface/accelerate",
        follow_main=True,
        traces=("accelerate",),
        seldom_in_tracebacks=True,
        indexed=Indexed(),
        companion=True,
    ),
    Library(
        "lightning",
        "Lightning-AI/pytorch-lightning",
        tag_prefix="",
        older_name="pytorch-lightning",  # Before 1.8, the name `lightning` was another project's.
        follow_main=True,
        traces=("lightning",),
        indexed=_OF_LIGHTNING,
    ),
    Library("trl", "huggingface/trl", follow_main=True, traces=("trl",), indexed=_OF_TRL),
    Library("datasets", "huggingface/datasets", "", follow_main=True, traces=("datasets",), indexed=Indexed()),
    Library("bitsandbytes", "bitsandbytes-foundation/bitsandbytes", "", undeclared={"scipy": "==0.41.*"}),
    Library("numpy", "numpy/numpy", shown=False, companion=True),
    Library("safetensors", "huggingface/safetensors", shown=False, companion=True),
    Library("torchmetrics", "Lightning-AI/torchmetrics", shown=False, indexed=Indexed()),
    Library("torchdata", "meta-pytorch/data", shown=False),
)
ALWAYS_INSTALLED = "setuptools"
"""Several libraries import it without declaring it, and today's lacks pkg_resources."""

BY_DISTRIBUTION = {name: library for library in LIBRARIES for name in library.distributions}
INDEXED = {
    **{name.replace("-", "_"): name for name, library in BY_DISTRIBUTION.items() if library.indexed},
    **dict.fromkeys(["lightning_fabric", "lightning_lite"], "pytorch-lightning"),
}
"""The distributions of the API index, by each name under which they are imported."""
SHOWN = ("python", *(library.name for library in LIBRARIES if library.shown))


def library_named(typed: str) -> str:
    name = canonicalize_name(typed)
    return BY_DISTRIBUTION[name].name if name in BY_DISTRIBUTION else name


def distribution_to_install(library: str) -> str:
    return BY_DISTRIBUTION[library].distributions[-1] if library in BY_DISTRIBUTION else library


def distribution_in_use(library: str, packages: Collection[str], named: Collection[str] = ()) -> str | None:
    """Where a library is installed under both its names, the newer, unless the user named only the older."""
    names = BY_DISTRIBUTION[library].distributions if library in BY_DISTRIBUTION else (library,)
    return min((name for name in names if name in packages), key=lambda name: name not in named, default=None)


def versions_in_use(python: str, packages: Mapping[str, str], named: Collection[str] = ()) -> dict[str, str]:
    """The versions that expectations go by."""
    in_use = {library.name: distribution_in_use(library.name, packages, named) for library in LIBRARIES}
    return {**packages, "python": python} | {library: packages[name] for library, name in in_use.items() if name}


def follows_torch(name: str) -> bool:
    """Gigabytes that make sense only beside the torch that asks for them."""
    return name == "triton" or name.startswith(("nvidia-", "cuda-"))


def trains_models(name: str) -> bool:
    """Among many packages that changed, these are the first suspects."""
    others = ("timm", "diffusers", "sentence-transformers", "deepspeed", "torchvision")
    return (name in BY_DISTRIBUTION and name != "safetensors") or name in others
