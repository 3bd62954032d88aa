"""From the two sides as they were typed to a comparison, with its releases if they are asked for."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from packaging.requirements import Requirement

from torchrepro.bisect.fixed_versions import choose_python
from torchrepro.bisect.ranges.pins import over_pins
from torchrepro.bisect.ranges.range import Point, Range
from torchrepro.compare.comparison import Runs, compare_environments, compare_recordings, compare_with_recording
from torchrepro.compare.culprits import find_culprits
from torchrepro.compare.record import require_recordable
from torchrepro.compare.recording import Recording, is_recording, read_recording
from torchrepro.compare.summary import Summary, summarise
from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.spec import Spec
from torchrepro.environments.cache.build import provide
from torchrepro.environments.cache.disk import announce_downloads
from torchrepro.environments.environment import Environment
from torchrepro.environments.sides import Side, pins_of, read_side
from torchrepro.errors import BadInput
from torchrepro.runner.settings import DEFAULT_STEPS
from torchrepro.system.files import user_path
from torchrepro.system.subprocesses import require_runner


@dataclass(frozen=True)
class Upgrade:
    sides: Sequence[Side]
    recordings: Sequence[Recording | None]
    spec: Spec
    """What the user asked for, beside what the sides have."""

    @cached_property
    def range(self) -> Range:
        return over_pins(*self.sides)

    @cached_property
    def ends(self) -> Sequence[Point]:
        """Both sides, as built from the index."""

        @cache
        def points_for(spec: Spec) -> list[Point]:
            return [replace(point, resolve=cache(point.resolve)) for point in self.range.points(spec)]

        stated = [side.file.python for side in self.sides if side.file.python]
        return points_for(self.spec if len(stated) == 2 else choose_python(points_for, self.spec))

    def steps(self, asked: int | None) -> int:
        """No more than a recording has."""
        limits = [each.recorded.step_limit for each in self.recordings if each]
        return min([*limits, *([asked] if asked else [])], default=DEFAULT_STEPS)

    def compare(self, runs: Runs | None, steps: int, repeats: int | None = None) -> Summary:
        """With `repeats` it bisects, and for that runs a recorded side again from its versions."""
        names = [side.name for side in self.sides]
        old, new = (None, None) if repeats else (each and each.first(steps) for each in self.recordings)
        if old and new:
            return summarise(names, compare_recordings(old, new), ())
        if runs is None:
            needed = "--bisect needs the command" if repeats else "A side that is no recording needs the command"
            raise BadInput(f"{needed} to run. Put it after '--': torchrepro compare ... -- python train.py")
        require_runner()
        runs.command.require_program()
        with contextlib.ExitStack() as stack:
            if old or new:
                sides = [each or self._open(number, stack) for number, each in enumerate((old, new))]
                comparison, culprits = compare_with_recording(runs, *sides), None
            else:
                environments = [self._open(number, stack) for number in (0, 1)]
                comparison = stack.enter_context(compare_environments(runs, *environments))
                interpreters = [each.executable for each in environments]
                is_searched = repeats and comparison.differences
                culprits = (
                    find_culprits(comparison, self.range, self.ends, interpreters, repeats or 0)
                    if is_searched
                    else None
                )
        remarks = self.range.remarks if "range" in vars(self) else ()  # Only if a side was built from its pins.
        remarks += (runs.command.files.remark or "",) if runs.command.files else ()
        return summarise(names, comparison, list(filter(None, remarks)), culprits)

    def _open(self, number: int, stack: contextlib.ExitStack) -> Environment:
        side = self.sides[number]
        for each, recording in zip(self.sides, self.recordings, strict=True):  # Before anything is built.
            if each is side or not recording:
                require_recordable(each.name, {name: str(version) for name, version in each.file.pins.items()})
        if side.environment:
            return side.environment
        lock = side.lock if side.lock and not self.spec.packages else self.ends[number].resolve()
        require_recordable(side.name, lock.pins)
        announce_downloads([lock])
        return replace(
            stack.enter_context(provide(replace(lock, spec=replace(lock.spec, name=side.name)))), name=side.name
        )


def read_upgrade(old: str, new: str, corpus: Corpus, typed: Spec, needed: Sequence[str]) -> Upgrade:
    """`needed` are packages that the command runs."""
    sides, recordings = [], []
    for option, text in (("--old", old), ("--new", new)):
        recording = read_recording(user_path(text)) if text and is_recording(user_path(text)) else None
        facts = recording.recorded if recording else None
        sides.append(
            Side(text, pins_of(text, facts.python, facts.packages))
            if facts
            else read_side(option, text, corpus, typed.python)
        )
        recordings.append(recording)
    more = [Requirement(name) for name in needed if name not in typed.named]
    stated = next((side.file.python for side in sides if side.file.python), None)
    return Upgrade(
        sides,
        recordings,
        replace(typed, name="compare", packages=(*typed.packages, *more), python=typed.python or stated),
    )
