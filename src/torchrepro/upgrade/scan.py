"""From two sides and a project to what the upgrade will break."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.version import Version

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.libraries import BY_DISTRIBUTION, INDEXED, LIBRARIES, library_named, versions_in_use
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.environments.sides import Side
from torchrepro.errors import CouldNotRun
from torchrepro.upgrade.forecast import Usage, forecast
from torchrepro.upgrade.index.history import history_of
from torchrepro.upgrade.project.find_uses import UseFinder
from torchrepro.upgrade.project.scopes import File
from torchrepro.upgrade.project.sources import read_sources
from torchrepro.upgrade.removals import Apis
from torchrepro.upgrade.replacements import replacement
from torchrepro.upgrade.summary import Break, Summary
from torchrepro.upgrade.uses import Use

Pins = dict[str, str]


def scan(old: Side, new: Side, paths: Sequence[Path], corpus: Corpus) -> Summary:
    before, after = _pins(old), _pins(new)
    shared = [name for name in BY_DISTRIBUTION if name in before and name in after]
    if not shared:
        raise CouldNotRun(
            f"{old.name} and {new.name} do not both pin any library that torchrepro knows, such as torch."
        )
    not_read: list[str] = []
    files = list(_files(paths, not_read))
    imported = {INDEXED.get(name, name) for file in files for name in file.imported} & set(BY_DISTRIBUTION)
    usage = Usage(set(map(library_named, imported)), {word for file in files for word in file.words})
    versions = _versions(old, new, usage)
    remarks = [
        *_remarks(old, new, imported),
        *["There is no script or notebook to read."] * (not files and not not_read),
    ]
    main = {name for name in imported & set(INDEXED.values()) if not BY_DISTRIBUTION[name].companion}
    command = ["torchrepro", "compare", "--old", old.typed, "--new", new.typed, "--", "python", "train.py"]
    return Summary(
        breaks=_breaks(files, _places(before, shared), _places(after, shared), not_read),
        cases=forecast(corpus, *versions, usage),
        old=old.name,
        new=new.name,
        versions={name: (before[name], after[name]) for name in shared if before[name] != after[name]},
        files=len(files),
        lines=sum(len(file.source.lines) - (file.source.lines[-1:] == [""]) for file in files),
        not_read=not_read,
        remarks=remarks,
        judged=bool(files or not not_read) and bool(main & set(shared) or not main),
        compare=shlex.join(command),
    )


def _files(paths: Sequence[Path], not_read: list[str]) -> Iterator[File]:
    for source in read_sources(paths, not_read):
        try:
            yield File(source)
        except RecursionError:
            not_read.append(f"{source.path}: has an expression that is nested too deeply.")


def _pins(side: Side) -> Pins:
    """The two distributions of Lightning share their numbers, and the newer brings the older along."""
    pins = {name: str(version) for name, version in side.file.pins.items()}
    older = {each.older_name: pins[each.name] for each in LIBRARIES if each.older_name and each.name in pins}
    return older | pins


def _places(pins: Pins, shared: list[str]) -> dict[str, int]:
    """A library that either side leaves open is the same on both, so nothing is laid at its door."""
    return {name: history_of(name).place_of(pins[name]) for name in shared if name in INDEXED.values()}


def _versions(old: Side, new: Side, usage: Usage) -> tuple[Pins, Pins]:
    """For the forecast. What the project needs and a side does not pin is taken to stay as it is."""
    latest = MatrixFile(Corpus()).lock("latest")
    sides = [versions_in_use(side.file.python or latest.python, _pins(side)) for side in (old, new)]
    named = {*usage.libraries, *(library_named(name) for side in (old, new) for name in side.file.unpinned)}
    needed = {each.name for each in LIBRARIES if each.companion or each.name in named}
    assumed = {name: version for name, version in (latest.pins | sides[0] | sides[1]).items() if name in needed}
    return assumed | sides[0], assumed | sides[1]


def _remarks(old: Side, new: Side, imported: set[str]) -> Iterator[str]:
    for name in sorted(imported & set(INDEXED.values())):
        releases = history_of(name).releases
        for side in (old, new):
            version = _pins(side).get(name)
            if version is None:
                yield f"{name} was not checked: the project imports it, and {side.name} has no exact version of it."
                break
            if not Version(releases[0]) <= Version(Version(version).base_version) <= Version(releases[-1]):
                covered = f"The index covers {name} {releases[0]} to {releases[-1]}"
                yield f"{covered}, so what changed between that and {version} was not checked."


def _breaks(files: list[File], old: dict[str, int], new: dict[str, int], not_read: list[str]) -> list[Break]:
    finder = UseFinder(files)
    apis, breaks = Apis(finder.names), dict[tuple[str, int, int | None, int | None, str], Break]()
    known: dict[Use, dict[str, str | None] | None] = {}

    def describe(use: Use) -> dict[str, str | None] | None:
        removal = apis.removal(use, old, new)
        return removal and {
            **{"kind": use.kind, "name": removal.fault.name, "problem": removal.fault.problem},
            **{"package": removal.distribution, "removed_in": removal.release},
            "replacement": replacement(use, apis.at(old), apis.at(new)),
        }

    for file in files if old != new else ():
        path = file.source.path.as_posix()
        try:
            for line, use in sorted(finder.uses(file), key=lambda pair: pair[0]):
                if about := known[use] if use in known else known.setdefault(use, describe(use)):
                    position = file.source.position(line)
                    where = {"file": path, **position._asdict(), "code": file.source.lines[line - 1].strip()[:200]}
                    breaks.setdefault((path, *position, str(about["name"])), Break.model_validate(where | about))
        except RecursionError:
            not_read.append(f"{path}: has names that refer to each other too deeply.")
    return list(breaks.values())
