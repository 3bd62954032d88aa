"""Where the results of a matrix go: a folder of the user's, and on request the records in ci/."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from torchrepro.corpus.spec import Spec
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.errors import BadInput
from torchrepro.matrix.plan import Plan
from torchrepro.results.files import law_record_path, read_law_record, read_run
from torchrepro.results.law_records import LawRecord
from torchrepro.results.runs import Run
from torchrepro.system.outputs import require_output, write_output_file


@dataclass(frozen=True)
class ResultFiles:
    """The laws have files of their own, so that a reader of NAME.json finds only cases there."""

    plan: Plan
    folder: Path

    def check(self, specs: Sequence[Spec]) -> None:
        """Before any of them runs."""
        corpus, record = self.plan.corpus, self.plan.record
        if record and not all(spec.locked and not spec.cpu_torch for spec in specs):
            raise BadInput("--record is for locked environments. Use --out for other runs.")
        if record and self.plan.shard:
            raise BadInput("--record needs a whole run, and does not go with --shard.")
        if record and not corpus.matrix_path.is_relative_to(corpus.root):
            raise BadInput(f"--record: {corpus.root} has no ci/matrix.toml of its own. Use --out.")
        for name in (self.plan.run_name(spec.name) for spec in specs):
            records = [MatrixFile(corpus).place("results", name, ".json"), law_record_path(corpus, name)] * record
            stems = [name, name + self.plan.shard.suffix] if self.plan.shard else [name]
            folders = self.folder, self.folder / "laws"
            files = (folder / f"{stem}.{end}" for folder in folders for stem in stems for end in ("json", "xml"))
            for path in (*files, *records):
                require_output(path)

    def save(self, run: Run, junit: Callable[[Run], str]) -> Run:
        parts = (
            (run.of_cases(), self.folder, self._record_cases),
            (run.of_laws(), self.folder / "laws", self._record_laws),
        )
        for part, folder, record in parts:
            if part.results or part.shard:
                stem = run.environment.name + (part.shard.suffix if part.shard else "")
                write_output_file(folder / f"{stem}.json", part.to_json())
                write_output_file(folder / f"{stem}.xml", junit(part))
                if self.plan.record and not run.environment.error:
                    record(part)
        return run

    def _record_cases(self, run: Run) -> None:
        """A run of some cells replaces only their results."""
        path = MatrixFile(self.plan.corpus).place("results", run.environment.name, ".json")
        is_partial = len(run.results) < len(every := self.plan.corpus.select())
        earlier = read_run(path) if is_partial and path.exists() else None
        write_output_file(path, run.for_the_record(earlier, [cell.id for cell in every]).to_json())

    def _record_laws(self, run: Run) -> None:
        """Of the earlier record, those cells stay that were not chosen this time, and whose law is still there."""
        assert self.plan.laws
        earlier, selection = read_law_record(self.plan.corpus, run.environment.name), self.plan.laws
        if earlier and earlier.environment.packages == run.environment.packages:
            subjects = {**(earlier.subjects or {}), **(run.subjects or {})}
            listed, ran = {name for names in subjects.values() for name in names}, {each.id for each in run.results}
            kept = [
                each
                for each in earlier.results
                if each.id not in ran and each.variant in listed and each.case in selection.laws.paths
                if each.variant.partition("-")[0] in selection.laws[each.case].file.subjects
            ]
            run = run.model_copy(update={"subjects": subjects, "results": [*kept, *run.results]})
        write_output_file(law_record_path(self.plan.corpus, run.environment.name), LawRecord.of(run).to_json())
