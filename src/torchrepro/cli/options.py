"""Options that several commands share, each declared once."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.outcomes import Device
from torchrepro.corpus.spec import Spec
from torchrepro.environments.arguments import read_spec
from torchrepro.runner.settings import Isolation, Limits, Settings
from torchrepro.system.files import user_path

if TYPE_CHECKING:
    from torchrepro.matrix.plan import Plan


def seconds(value: float) -> float:
    if not 0.5 <= value <= 10**6:
        raise BadParameter("must be from 0.5 to 1000000 seconds.")
    return value


def _gigabytes(value: float) -> float:
    if not value >= 0.05:
        raise BadParameter("must be at least 0.05 GB.")
    return value


def case_ids(incomplete: str) -> list[str]:
    """For shell completion."""
    paths = [*Corpus().root.glob("cases/*/*.toml"), *Corpus().root.glob("laws/*/*.toml")]
    return sorted(path.stem for path in paths if path.stem.startswith(incomplete))


Cases = Annotated[
    list[str] | None, Argument(metavar="[CASE[:VARIANT]]...", help="All, if none is named.", autocompletion=case_ids)
]
OneCase = Annotated[str, Argument(metavar="CASE", autocompletion=case_ids)]
OneVariant = Annotated[str, Argument(metavar="CASE[:VARIANT]", autocompletion=case_ids)]
CorpusFolder = Annotated[
    Path | None,
    Option("--corpus", metavar="DIR", envvar="TORCHREPRO_CORPUS", help="A folder with its own cases/ or laws/."),
]
Kinds = Annotated[
    list[str] | None, Option("--kind", metavar="KIND", help="Only defect, change, mismatch or mistake. Repeats.")
]
Envs = Annotated[list[str] | None, Option("--env", metavar="NAME", help="Only this environment. Repeats.")]
Python = Annotated[str | None, Option(metavar="PATH", help="Your own interpreter or virtualenv, used as it is.")]
Specs = Annotated[list[str] | None, Option("--with", metavar="SPEC", help="A requirement to install. Repeats.")]
IdleLimit = Annotated[float, Option(callback=seconds, metavar="SECONDS", help="A variant asleep for this long hangs.")]
CpuLimit = Annotated[float, Option(callback=seconds, metavar="SECONDS", help="Computing for this long is a hang.")]
Json = Annotated[str | None, Option("--json", metavar="FILE", help="Write JSON to FILE, or to standard output for -.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="Where the files go.")]
RESULTS_FOLDER = Path("torchrepro-results")


@dataclass(frozen=True)
class SpecOptions:
    """Those that ask for an environment to be built on the spot."""

    packages: Specs = None
    as_of: Annotated[str | None, Option(metavar="DATE", help="Resolve as on this day, or 'today'.")] = None
    python_version: Annotated[str | None, Option(metavar="X.Y", help="Default: chosen by the date.")] = None

    def spec(self, env: str | None = None, interpreter: str | None = None) -> Spec:
        return read_spec(env, interpreter, self.packages or (), self.as_of, self.python_version)


@dataclass(frozen=True)
class RunOptions(SpecOptions):
    """Those of `run`, `laws` and `matrix`."""

    library: Annotated[list[str] | None, Option(metavar="NAME", help="Only cases that use it. Repeats.")] = None
    kind: Kinds = None
    fail_on: Annotated[Literal["change", "regression"], Option(help="What makes the exit code 1.")] = "change"
    isolation: Annotated[Isolation, Option(help="Fork each variant, or start a new Python.")] = Isolation.FORK
    device: Annotated[Device, Option(help="cuda runs the GPU cases, and the cases of two ranks on NCCL.")] = Device.CPU
    require_gpus: Annotated[int, Option(min=0, metavar="N", help="Fail, and do not skip, with fewer GPUs.")] = 0
    torch_backend: Annotated[Literal["cpu"] | None, Option(help="Install torch's small CPU wheel.")] = None
    jobs: Annotated[int | None, Option("--jobs", "-n", min=1, metavar="N", help="How many at once.")] = None
    shard: Annotated[str | None, Option(metavar="I/N", help="Run only the Ith of N balanced parts.")] = None
    idle_limit: IdleLimit = Limits.idle
    cpu_limit: CpuLimit = Limits.cpu
    memory_limit: Annotated[
        float, Option(callback=_gigabytes, metavar="GB", help="A variant that takes more is stopped.")
    ] = Limits.memory
    corpus: CorpusFolder = None

    def spec(self, env: str | None = None, interpreter: str | None = None) -> Spec:
        return replace(super().spec(env, interpreter), cpu_torch=bool(self.torch_backend))

    def plan(self, cases: list[str] | None, *, matrix_laws: bool = False, only_laws: bool = False) -> "Plan":
        from torchrepro.corpus.law_selection import LawSelection
        from torchrepro.corpus.laws import Laws
        from torchrepro.matrix.plan import Plan
        from torchrepro.matrix.shards import read_shard

        shard = None if self.shard is None else read_shard(self.shard)
        settings = Settings(self.isolation, Limits(self.idle_limit, self.cpu_limit, self.memory_limit), self.device)
        corpus = open_corpus(self.corpus)
        if only_laws:
            plan = Plan(corpus, None, laws=LawSelection.of(Laws(corpus), cases or ()))
        else:
            plan = Plan.of(corpus, cases or (), matrix_laws=matrix_laws)
        plan = replace(plan, settings=settings, jobs=self.jobs, required_gpus=self.require_gpus, shard=shard)
        return plan.narrowed(self.library or (), self.kind or ())


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of a dataclass parameter as an option of its own, which typer cannot do by itself."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def grouping(**values: object) -> None:
        grouped = {name: group(**{key: values.pop(key) for key in members[name]}) for name, group in groups.items()}
        command(**grouped, **values)

    offered = [each for name, parameter in own.items() for each in members.get(name, {name: parameter}).values()]
    grouping.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in offered])  # type: ignore[attr-defined]
    grouping.__annotations__ = {each.name: each.annotation for each in offered}
    return grouping


def open_corpus(folder: Path | None) -> Corpus:
    return Corpus(Path(os.path.realpath(user_path(folder)))) if folder else Corpus()
