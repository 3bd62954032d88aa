"""One law on one subject as a script that needs no torchrepro."""

from torchrepro.authoring.bundle import Bundler
from torchrepro.authoring.script import as_script, what_happens, with_guards
from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.law_verdicts import law_expectations
from torchrepro.corpus.laws import LawCell
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.versions import unmet
from torchrepro.environments.lock import Lock
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.errors import BadInput, suggest
from torchrepro.results.files import recorded_subjects, with_its_listing

_MAIN = """
from {listing.module} import _subjects


def _on_the_subject():
    law(_subjects()[{name!r}])
"""


def export_law(corpus: Corpus, cell: LawCell, env: str | None = None) -> str:
    matrix, cell = MatrixFile(corpus), with_its_listing(corpus, cell)
    _require_subject(corpus, cell)
    if len(cell.listings) > 1:
        files = " or ".join(listing.path.name for listing in cell.listings)
        raise BadInput(
            f"No record says whether {cell.subject!r} is of {files}. Run 'torchrepro matrix --record' first."
        )
    lock = matrix.lock(matrix.select([env])[0]) if env else _where_it_fails(matrix, cell)
    # The alias keeps the name of a kind, such as `model`, from meeting the law's own names.
    listing = cell.listings[0]
    sources = corpus.modules | corpus.law_modules
    sources[listing.module] += f"\n\n_subjects = {listing.kind}\n"
    main = _MAIN.format(listing=listing, name=cell.name)
    bundle = Bundler(cell.law.code + main, sources).bundle("_on_the_subject", "passed_checks")
    expected = law_expectations(cell, lock.versions)[0][0]
    story = [f"{cell.law.file.title}.", f"This checks that law on {cell.subject}.", what_happens(expected)]
    return as_script(with_guards(bundle, "_on_the_subject", "law"), lock, cell, story, ranks=cell.law.file.ranks)


def _require_subject(corpus: Corpus, cell: LawCell) -> None:
    """Where a record lists the subjects of its kind."""
    records = list(recorded_subjects(corpus))
    listed = [[name for each in records for name in each.get(listing.id, ())] for listing in cell.listings]
    known = sorted({name for names in listed for name in names})
    if all(listed) and cell.subject not in known:
        raise BadInput(f"No recorded environment has the subject {cell.subject!r}. {suggest(cell.subject, known)}")


def _where_it_fails(matrix: MatrixFile, cell: LawCell) -> Lock:
    """The newest environment in which it is known to fail, or else the newest in which it can run."""
    able = [lock for lock in map(matrix.lock, reversed(matrix.entries)) if not unmet(cell.needs, lock.versions)]
    if not able:
        raise BadInput(f"No environment has what {cell.id} requires, so there are no versions to pin.")
    tried = (lock for lock in able if lock.spec.laws)
    return next((lock for lock in tried if law_expectations(cell, lock.versions)[0][0].kind != Kind.OK), able[0])
