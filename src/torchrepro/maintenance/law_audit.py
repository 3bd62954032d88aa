"""Check the laws themselves: each must be able to fail and refuse a vacuous subject, and its defects must show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from torchrepro.authoring.law_export import export_law
from torchrepro.corpus.case_file import Expectation
from torchrepro.corpus.cases import public_functions
from torchrepro.corpus.law_file import LawException
from torchrepro.corpus.law_selection import LawSelection
from torchrepro.corpus.law_verdicts import law_expectations
from torchrepro.corpus.laws import VACUOUS, Defect, LawCell
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.corpus.spec import Spec
from torchrepro.environments.choose import open_environment
from torchrepro.errors import CouldNotRun
from torchrepro.matrix.laws import LawsInEnvironment
from torchrepro.matrix.pool import for_each
from torchrepro.runner.laws import LawRunner
from torchrepro.runner.scripts import run_script
from torchrepro.runner.settings import Limits, Settings
from torchrepro.runner.workspace import empty_workspace, served_workspace
from torchrepro.system.console import tell
from torchrepro.system.files import write_text


def audit_laws(selection: LawSelection, spec: Spec, parts: Sequence[str]) -> Iterator[str]:
    """Each finding."""
    corpus = selection.laws.corpus
    with (
        open_environment(spec, corpus, selection.outline) as environment,
        served_workspace(corpus, environment) as place,
    ):
        laws = LawsInEnvironment(place, replace(selection, vacuous=True), Settings(), anew=True)
        listed = laws.list_cells()
        errors = [f"\n{name}: {outcome}" for name, outcome in listed.obstacles.items() if outcome.kind == Kind.ERROR]
        cells = [cell for cell in listed.cells if cell.id not in listed.obstacles]
        if errors or not cells:
            raise CouldNotRun(f"The audit needs laws that can run.{''.join(errors) or ' None has a subject here.'}")
        for name, part in LAW_PARTS.items():
            yield from part(_Audit(selection, laws.runner, cells)) if name in parts or not parts else ()


@dataclass(frozen=True)
class _Audit:
    selection: LawSelection
    runner: LawRunner
    cells: list[LawCell]

    @property
    def examples(self) -> list[LawCell]:
        return [cell for cell in self.cells if cell.subject == cell.law.file.example]

    def faults(self) -> Iterator[str]:
        tell(f"{len(self.examples)} laws, each with a bug put into the library.")
        yield from filter(None, for_each(self.runner.workspace, self.examples, self._with_fault, what="laws"))
        without = {cell.law.id for cell in self.cells} - {cell.law.id for cell in self.examples}
        if without:
            tell(f"Not tried, since their example is not among these subjects: {', '.join(sorted(without))}.")

    def vacuous(self) -> Iterator[str]:
        cells = [cell for cell in self.cells if cell.name.startswith(VACUOUS)]
        cells = [cell for cell in cells if not {cell.name, cell.subject} & set(cell.law.file.unaffected_by)]
        tell(f"{len(cells)} cells whose subject leaves nothing to check.")
        for cell, outcome in zip(
            cells, for_each(self.runner.workspace, cells, self.runner.run, what="cells"), strict=True
        ):
            if outcome.kind == Kind.OK:
                yield f"{cell.id}: passes with nothing to check"
        for law in sorted({cell.law.id for cell in self.examples} - {cell.law.id for cell in cells}):
            yield f"{law}: no subject named {VACUOUS}* shows that it refuses to pass with nothing to check"

    def reproducers(self) -> Iterator[str]:
        """Of the defects that the laws' files expect in this environment."""
        versions = self.runner.workspace.environment.versions
        expected = (each for cell in self.cells for each in law_expectations(cell, versions)[0])
        causes = {each.defect for each in expected if isinstance(each, LawException) and each.defect}
        defects = map(self.selection.laws.defect, sorted(causes))
        scripts = [defect for defect in defects if defect and defect.reproducer]
        tell(f"{len(scripts)} reproducers of defects.")
        yield from filter(None, for_each(self.runner.workspace, scripts, self._reproduce, what="reproducers"))

    def export(self) -> Iterator[str]:
        tell(f"{len(self.examples)} laws as exported scripts.")
        yield from filter(None, for_each(self.runner.workspace, self.examples, self._exported, what="scripts"))

    def _with_fault(self, cell: LawCell) -> str | None:
        modules = self.selection.laws.corpus.law_modules
        faults = (name for name in modules if name.startswith("laws.faults."))
        module = next((name for name in faults if cell.law.id in public_functions(cell.law.path, modules[name])), None)
        if module is None:
            return f"{cell.law.id}: no function of that name in laws/faults/ shows that it can fail"
        if (sound := self.runner.run(cell)).kind != Kind.OK:
            return f"{cell.id}: is the law's example, and gave '{sound}'"
        outcome = self.runner.run(cell, fault=(module, cell.law.id))
        return None if outcome.kind == Kind.WRONG else f"{cell.id}: with a bug in the library, it gave '{outcome}'"

    def _reproduce(self, defect: Defect) -> str | None:
        outcome = self._run_script(defect.id, defect.reproducer or "")
        if not Expectation(raises=defect.file.fails_with).describes(outcome):
            return f"{defect.id}: its reproducer should end with '{defect.file.fails_with}', and gave '{outcome}'"
        return None

    def _exported(self, cell: LawCell) -> str | None:
        outcome = self._run_script(cell.law.id, export_law(self.selection.laws.corpus, cell))
        return None if outcome.kind == Kind.OK else f"{cell.id}: exported, it gave '{outcome}'"

    def _run_script(self, name: str, text: str) -> Outcome:
        write_text(path := self.runner.workspace.folder / "scripts" / name / "script.py", text)
        with empty_workspace(self.runner.workspace.environment) as workspace:
            return run_script(workspace, path, text, Limits())[0]


LAW_PARTS = {part.__name__: part for part in (_Audit.faults, _Audit.vacuous, _Audit.reproducers, _Audit.export)}
