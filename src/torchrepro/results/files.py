"""Read results files of either form: a whole run, or the record of the laws."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.corpus.laws import LawCell
from torchrepro.errors import BadInput
from torchrepro.results.law_records import LawRecord
from torchrepro.results.merge import merged
from torchrepro.results.runs import Run
from torchrepro.system.documents import as_document, read_json

_SIZE_LIMIT = 64 * 2**20


def read_run(path: Path) -> Run:
    data = read_json(path, "results", _SIZE_LIMIT)
    if "laws" in data:
        return as_document(path, data, LawRecord, "results").to_run()
    return as_document(path, data, Run, "results")


def read_runs(paths: Sequence[Path]) -> list[Run]:
    """From files, and from the JSON files in folders. The parts of one run are put together."""
    files = [file for path in paths for file in results_files(path)]
    return merged({file: read_run(file) for file in {file.resolve(): file for file in files}.values()})


def read_whole_run(path: Path) -> Run:
    """From a file, or from a folder that holds its parts."""
    run, *others = read_runs([path])
    if others:
        names = ", ".join(each.environment.name for each in (run, *others))
        raise BadInput(f"{path}: holds more than one run: {names}. Name a file, or a folder with the shards of one.")
    return run


def law_record_path(corpus: Corpus, environment: str) -> Path:
    return corpus.root / "ci" / "laws" / f"{environment}.json"


def read_law_record(corpus: Corpus, environment: str) -> Run | None:
    path = law_record_path(corpus, environment)
    return read_run(path) if path.exists() else None


def law_record_paths(corpus: Corpus) -> list[Path]:
    """A team's own first."""
    return [path for root in dict.fromkeys([corpus.root, BUILT_IN]) for path in sorted(root.glob("ci/laws/*.json"))]


def recorded_subjects(corpus: Corpus) -> Iterator[Mapping[str, Sequence[str]]]:
    """For each record of the laws, the subjects of each listing."""
    return (read_run(path).subjects or {} for path in law_record_paths(corpus))


def with_its_listing(corpus: Corpus, cell: LawCell) -> LawCell:
    """Several files may offer one kind of subject. A record says which has this one, and so what it needs."""
    if len(cell.listings) > 1:
        for subjects in recorded_subjects(corpus):
            for listing in cell.listings:
                if cell.subject in subjects.get(listing.id, ()):
                    return replace(cell, listings=(listing,))
    own = tuple(listing for listing in cell.listings if listing.path.is_relative_to(corpus.root / "laws"))
    return replace(cell, listings=own or cell.listings)


def results_files(folder: Path) -> list[Path]:
    """Those in a folder, or the one that is named in its place."""
    if not folder.is_dir():
        return [folder]
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".json")
    if not files:
        raise BadInput(f"{folder}: holds no results file. 'torchrepro matrix --out {folder}' writes them.")
    return files
