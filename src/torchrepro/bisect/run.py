"""One bisection from start to end, whatever the kind of range."""

import contextlib
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from packaging.utils import canonicalize_name

from torchrepro.bisect.culprit import CulpritSearch, Finding
from torchrepro.bisect.evaluate import Boundary, Evaluator
from torchrepro.bisect.fixed_versions import fix_versions
from torchrepro.bisect.ranges.range import Point, Range
from torchrepro.bisect.summary import Found, Summary, record_of
from torchrepro.bisect.targets import CommandTarget, ScriptTarget, Target
from torchrepro.corpus.requirements import is_pin, unpinned
from torchrepro.corpus.spec import Spec
from torchrepro.errors import CouldNotRun
from torchrepro.system.console import tell
from torchrepro.system.subprocesses import as_arguments


@dataclass(frozen=True)
class Bisection:
    target: Target
    range: Range
    typed: Spec = field(default_factory=Spec)
    """What the user asked for, beside what the target needs."""
    scan: bool = False
    pre: bool = False
    repeats: int = 2
    rerun: bool = False
    other_arguments: Sequence[str] = ()
    """The options, as typed, that the command for repeating it needs too."""

    def run(self) -> Summary:
        # Resolving a commit builds its wheel in the one work tree, and a number that is sought may be a time.
        looks_ahead = not (self.range.checkout or (isinstance(self.target, CommandTarget) and self.target.drift))
        with contextlib.closing(Evaluator(self.target, rerun=self.rerun, looks_ahead=looks_ahead)) as evaluator:
            return self._search(evaluator)

    def _search(self, evaluator: Evaluator) -> Summary:
        @cache
        def points_for(spec: Spec) -> list[Point]:
            return [replace(point, resolve=cache(point.resolve)) for point in self.range.points(spec)]

        asked = self._asked()
        holds_torch = not (self.range.moves_everything or self.range.package == "torch")
        spec = fix_versions(evaluator, points_for, asked, torch=holds_torch)
        points = points_for(spec)
        tell(f"Searching from {points[0].label} to {points[-1].label}: {len(points)} points.")
        ends = evaluator.test_ends(points)
        for end in ends:
            if end.key is None and not self.scan:
                raise CouldNotRun(f"The end {end.point.label} cannot be tested: {end.outcome.message}\nChoose another.")
        boundaries = evaluator.search(points, scan=self.scan)
        steps = len(evaluator.log)
        if all(step.key is None for step in evaluator.log):
            raise CouldNotRun("No point of the range could be tested.")
        findings = [finding for boundary in boundaries for finding in self._explain(evaluator, boundary)]
        if evaluator.remembered and isinstance(self.target, ScriptTarget):
            tell(f"{evaluator.remembered} outcomes were remembered. If the script's inputs changed, pass --rerun.")
        return Summary(
            target=self.target.name,
            changes=[Found.of(finding, self.range) for finding in findings if not finding.flaky],
            unreliable=[Found.of(finding, self.range) for finding in findings if finding.flaky],
            steps=steps,
            scanned=self.scan,
            ends=(record_of(ends[0]), record_of(ends[1])),
            log=list(map(record_of, evaluator.log)),
            remarks=list(self.range.remarks),
            command=self._command(asked, spec),
        )

    def _asked(self) -> Spec:
        own = self.target.spec
        if self.range.moves_everything and (pinned := [str(need) for need in own.packages if is_pin(need)]):
            tell(f"The script pins {', '.join(pinned)}. In this search, only --with holds a version.")
            own = replace(own, packages=tuple(unpinned(need) if is_pin(need) else need for need in own.packages))
        needs = {canonicalize_name(need.name): need for need in (*own.packages, *self.typed.packages)}
        python = self.typed.python or self.range.python
        return replace(self.typed, name="bisect", packages=tuple(needs.values()), python=python, requires=own.requires)

    def _explain(self, evaluator: Evaluator, boundary: Boundary) -> Iterator[Finding]:
        search = CulpritSearch(evaluator, self.repeats, self.pre)
        if self.range.checkout:
            assert boundary.after.lock
            built = (line.partition(" @ ")[0] for line in boundary.after.lock.text.splitlines() if " @ " in line)
            yield search.confirm(next(built), boundary)
            return
        is_upgrade = self.range.is_two_stacks
        for finding in search.explain_upgrade(boundary) if is_upgrade else search.explain(boundary, self.range.package):
            yield replace(finding, package=None) if finding.package in self.range.unknown else finding

    def _command(self, asked: Spec, fixed: Spec) -> str:
        """What was chosen by the state of this cache is spelt out, so that the command repeats anywhere."""
        chosen = tuple(need for need in fixed.packages if need in self.typed.packages or need not in asked.packages)
        others = list(self.other_arguments)
        ends, flags = as_arguments(self.range.options.items()), [("--scan", self.scan), ("--pre", self.pre)]
        words = [*ends, *replace(fixed, packages=chosen).arguments(), *others, *as_arguments(flags)]
        return shlex.join(["torchrepro", "bisect", *self.target.arguments(words)])
