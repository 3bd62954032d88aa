"""Run the corpus on today's releases, or on development branches, and find out what changed since the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from torchrepro.bisect.ranges.commits import newest_commit
from torchrepro.bisect.ranges.pins import over_pins
from torchrepro.bisect.run import Bisection
from torchrepro.bisect.summary import Summary
from torchrepro.bisect.targets import open_cell
from torchrepro.corpus.spec import Spec
from torchrepro.environments.arguments import today
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.environments.resolve.pin_files import read_pin_file
from torchrepro.environments.resolve.uv_compile import resolve
from torchrepro.environments.sides import Side
from torchrepro.errors import Exit, TorchreproError
from torchrepro.matrix.many_environments import run_environments
from torchrepro.matrix.plan import Plan
from torchrepro.matrix.saving import ResultFiles
from torchrepro.report.junit import junit
from torchrepro.report.nightly import nightly_report
from torchrepro.results.differences import Differences, compare
from torchrepro.results.files import read_law_record, read_run
from torchrepro.results.runs import Run, exit_code
from torchrepro.system.console import tell
from torchrepro.system.outputs import require_output, write_output_file


@dataclass(frozen=True)
class Nightly:
    plan: Plan
    out: Path
    added: tuple[Requirement, ...] = ()
    """Beside what `latest` asks for."""
    baseline_with: tuple[Requirement, ...] = ()
    """With any of these, the baseline is a run that differs by them, and not the record of `latest`."""
    branches: tuple[str, ...] = ()
    bisections: int = 20

    def run(self) -> tuple[str, Exit]:
        """The report, which is also written to `out`."""
        require_output(self.out / "report.md")
        baseline = self._baseline()
        new = self._run_today("main" if self.branches else "nightly", (), self.branches)
        ran = {result.id for result in new.results}
        old = baseline.model_copy(update={"results": [result for result in baseline.results if result.id in ran]})
        folder = self.out if self.plan.cells else self.out / "laws"
        # The baseline stays out of the folder's top, which is what gets kept as history.
        paths = self.out / "baseline" / f"{old.environment.name}.json", folder / f"{new.environment.name}.json"
        write_output_file(paths[0], old.to_json())
        ResultFiles(self.plan, self.out).save(new, junit)
        differences = compare(old, new, self.plan.corpus)
        # A development version is on no index, so there are no releases to search.
        cells = [] if self.branches else _to_bisect(differences)[: self.bisections]
        text = nightly_report(old, new, differences, [self._bisect(cell, *paths) for cell in cells])
        write_output_file(self.out / "report.md", text)
        return text, max(exit_code(new.results), differences.exit_code)

    def _baseline(self) -> Run:
        if self.baseline_with:
            return self._run_today("baseline", self.baseline_with)
        matrix = MatrixFile(self.plan.corpus)
        name = matrix.select(["latest"])[0]
        laws = read_law_record(self.plan.corpus, name) if self.plan.laws else None
        record = laws if laws and not self.plan.cells else read_run(matrix.place("results", name, ".json"))
        return record.model_copy(update={"results": record.of_cases().results + (laws.results if laws else [])})

    def _run_today(self, series: str, more: Sequence[Requirement], branches: Sequence[str] = ()) -> Run:
        def lock_of(spec: Spec) -> Lock:
            wheels = [newest_commit(url) for url in branches]
            asked = (*spec.packages, *self.added, *more, *wheels)
            needs = tuple({canonicalize_name(need.name): need for need in asked}.values())
            # Libraries cap each other's versions, which must not keep a development version out.
            return resolve(replace(spec, packages=needs), needs, force=wheels)

        matrix = MatrixFile(self.plan.corpus)
        spec = replace(matrix.entries[matrix.select(["latest"])[0]], name=f"{series}-{today()}", date=today())
        run = next(run_environments([spec], self.plan, lock_of))
        info = run.environment.model_copy(update={"series": series, "development": bool(branches) or None})
        return run.model_copy(update={"environment": info})

    def _bisect(self, cell: str, old: Path, new: Path) -> Summary | str:
        """The answer, or why there is none."""
        tell(f"Bisecting {cell}.")
        try:
            target = open_cell(cell, self.plan.corpus, self.plan.settings.limits)
            return Bisection(
                target, over_pins(*(Side(str(path), read_pin_file(path)) for path in (old, new))), repeats=1
            ).run()
        except TorchreproError as error:
            return f"{cell}: {error}"


def _to_bisect(differences: Differences) -> list[str]:
    """One cell a case or law, as its others mostly have the same cause. Surprises first."""
    first: dict[str, str] = {}
    for pair in sorted(differences.changed, key=lambda pair: not pair.new.verdict.surprising):
        first.setdefault(pair.new.case, pair.new.id)
    return list(first.values())
