"""Put together the results files that each hold a part of one run."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from torchrepro.corpus.versions import version_changes
from torchrepro.errors import BadInput
from torchrepro.results.runs import Run, Shard
from torchrepro.system.console import first_few

_MOST_NAMED = 5


def merged(files: Mapping[Path, Run]) -> list[Run]:
    """A set of shards must be complete. Other runs of one environment are joined, unless they contradict each other."""
    runs: list[Run] = []
    sets: dict[tuple[str, str], list[tuple[Path, Shard, Run]]] = {}
    for path, run in files.items():
        if run.shard and (run.shard.cases or run.shard.laws):
            for part, half in (("cases", run.of_cases()), ("laws", run.of_laws())):
                if half.shard:
                    sets.setdefault((run.environment.name, part), []).append((path, half.shard, half))
        else:
            _add(runs, run)
    if problems := [f"The {part} of {name}: {text}" for (name, part), its in sets.items() for text in _problems(its)]:
        raise BadInput("\n".join(["These shards do not make a whole run.", *problems]))
    for shards in sets.values():
        parts = [run for _, _, run in sorted(shards, key=lambda each: each[1].index)]
        # Where a machine could not build the environment, nobody knows which cells were its own.
        _add(runs, _joined([run for run in parts if not run.environment.was_built][:1] or parts))
    return runs


def _add(runs: list[Run], new: Run) -> None:
    for position, run in enumerate(runs):
        if run.environment == new.environment and _complement(run, new):
            runs[position] = _joined([run, new])
            return
    runs.append(new)


def _complement(one: Run, other: Run) -> bool:
    """Two runs of the same cells are two runs, and not parts of one."""
    ones, others = ({result.id: result for result in run.results if not result.left_out} for run in (one, other))
    agree = all(ones[name].observed.signature == others[name].observed.signature for name in ones.keys() & others)
    return agree and ones.keys() != others.keys()


def _joined(parts: list[Run]) -> Run:
    every = [result for run in parts for result in run.results]
    results = {result.id: result for result in every} | {result.id: result for result in every if not result.left_out}
    subjects = {listing: names for run in parts for listing, names in (run.subjects or {}).items()}
    gpus = next((run.environment.gpus for run in parts if run.environment.gpus), None)
    environment = parts[0].environment.model_copy(update={"gpus": gpus})
    return Run(environment=environment, subjects=subjects or None, results=list(results.values()))


def _problems(shards: list[tuple[Path, Shard, Run]]) -> Iterator[str]:
    first_path, first, first_run = max(shards, key=lambda each: each[2].environment.was_built)
    paths: dict[int, Path] = {}
    for path, shard, run in shards:
        against = f"{path} does not go with {first_path}"
        if shard.count != first.count:
            yield f"{against}: it is one of {shard.count} shards, and not of {first.count}."
            continue
        if (other := paths.setdefault(shard.index, path)) != path:
            yield f"shard {shard} is there twice, as {other} and {path}."
        elif not run.environment.was_built:
            continue
        elif moved := version_changes(first_run.environment.packages, run.environment.packages):
            yield f"{against}: it has another version of {', '.join(list(moved)[:_MOST_NAMED])}."
        elif (shard.cases, shard.laws) != (first.cases, first.laws):
            yield f"{against}: they divide different cells. Run both with the same corpus and the same options."
    if missing := [f"{index}/{first.count}" for index in range(1, first.count + 1) if index not in paths]:
        several = len(missing) > 1
        yield f"shard{'s' * several} {first_few(missing)} {'are' if several else 'is'} missing."
