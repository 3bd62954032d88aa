"""What the commands that watch the user's own training share."""

import contextlib
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from torchrepro.cli import options
from torchrepro.corpus.spec import Spec
from torchrepro.runner.settings import DEFAULT_STEPS, Limits
from torchrepro.system.subprocesses import require_runner

if TYPE_CHECKING:
    from torchrepro.environments.environment import Environment
    from torchrepro.runner.commands import Command

Steps = Annotated[
    int | None,
    Option(min=1, max=1000, metavar="N", help=f"Stop after so many optimizer steps. Default: {DEFAULT_STEPS}."),
]
IdleLimit = Annotated[
    float, Option(callback=options.seconds, metavar="SECONDS", help="Asleep for this long, it hangs.")
]
Env = Annotated[str | None, Option(metavar="NAME", help="Run it in this environment of ours.")]
Markdown = Annotated[str | None, Option(metavar="FILE", help="Write it as Markdown, or - to print.")]
IDLE_LIMIT = 300


def limits(idle: float) -> Limits:
    """A real model may take any time, and any memory."""
    return Limits(idle, cpu=10**6, memory=math.inf)


@contextlib.contextmanager
def environment_for(command: "Command", spec: Spec, corpus: Path | None) -> Iterator["Environment"]:
    """If none is asked for, the command chooses its own Python, and ours only supervises it."""
    from packaging.requirements import Requirement

    from torchrepro.compare.record import require_recordable
    from torchrepro.environments.cache.build import provide
    from torchrepro.environments.cache.disk import announce_downloads
    from torchrepro.environments.choose import find_python, lock_for
    from torchrepro.environments.environment import inspect

    require_runner()
    command.require_program()
    if spec.interpreter or not spec.arguments():
        environment = inspect(spec.interpreter or "active", find_python(spec.interpreter or sys.executable))
        if spec.interpreter:
            require_recordable(spec.interpreter, environment.packages)
        yield environment
        return
    more = () if spec.locked else [Requirement(name) for name in command.packages if name not in spec.named]
    lock = lock_for(spec, options.open_corpus(corpus), (), more=more)
    require_recordable(spec.name, lock.pins)
    announce_downloads([lock])
    with provide(lock) as environment:
        yield environment


def pass_on(output: bytes) -> None:
    """The user's own output, with its colours and progress bars."""
    sys.stderr.buffer.write(output)
    sys.stderr.buffer.flush()
