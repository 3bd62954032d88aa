"""What a set of runs says about the corpus: the facts behind the dashboard, the summary and the badge."""

import datetime
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from torchrepro.corpus.case_file import CaseKind
from torchrepro.corpus.cases import Case, Corpus
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.results.runs import Result, Run, RunInfo


@dataclass
class Row:
    """One case, and its results by run and variant. `case` is None if the corpus does not have it."""

    id: str
    case: Case | None
    results: dict[str, dict[str, Result]] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.case.file.title if self.case else "Not in this corpus"

    @property
    def kind(self) -> CaseKind | None:
        return self.case.file.kind if self.case else None

    @property
    def silent(self) -> bool:
        """In some run, whatever was reported."""
        return any(result.role == "broken" and result.outcome == Kind.WRONG for result in self.every())

    @property
    def simulated(self) -> str | None:
        declared = self.case.file.simulated if self.case else None
        return next((result.simulated for result in self.every() if result.simulated), declared)

    @property
    def never_ran(self) -> bool:
        return not any(result.outcome.is_judged for result in self.every())

    @property
    def differs(self) -> bool:
        ran = {(r.variant, r.outcome, r.observed.name, r.status) for r in self.every() if r.outcome.is_judged}
        return len(ran) > len({variant for variant, *_ in ran})

    def every(self) -> Iterable[Result]:
        return (result for results in self.results.values() for result in results.values())

    def broken_in(self, name: str) -> Result | None:
        return self.results.get(name, {}).get("broken")

    def failing_in(self, names: Iterable[str]) -> list[str]:
        """Those in which `broken` fails, in whatever way."""
        results = ((name, self.broken_in(name)) for name in names)
        return [name for name, each in results if each and each.outcome.is_judged and each.outcome != Kind.OK]

    def where(self, variant: str, status: Status, names: Iterable[str]) -> list[str]:
        return [name for name in names if (each := self.results.get(name, {}).get(variant)) and each.status == status]


@dataclass(frozen=True)
class Notice:
    row: Row
    variant: str
    environments: list[str]

    @property
    def result(self) -> Result:
        return self.row.results[self.environments[-1]][self.variant]

    @property
    def from_thread(self) -> bool:
        variant = self.row.case.variants.get(self.variant) if self.row.case else None
        return bool(variant and variant.from_thread)


class Overview:
    def __init__(self, runs: Sequence[Run], corpus: Corpus) -> None:
        self.corpus = corpus
        self.runs = _in_time_order([run.of_cases() for run in runs if run.of_cases().results or not run.results])
        """Those of cases, by a name that is unique."""
        self.law_runs = _in_time_order([run.of_laws() for run in runs if run.of_laws().results])
        self.rows: dict[str, Row] = {}
        for name, run in self.runs.items():
            for result in run.results:
                if result.case not in self.rows:
                    self.rows[result.case] = Row(result.case, corpus.cases.get(result.case))
                self.rows[result.case].results.setdefault(name, {})[result.variant] = result
        order = {case_id: position for position, case_id in enumerate(corpus.cases)}
        self.rows = dict(sorted(self.rows.items(), key=lambda item: order.get(item[0], len(order))))

    @cached_property
    def own(self) -> list[str]:
        """Runs of one case in the environment that it names for itself."""
        return [name for name, run in self.runs.items() if {result.case for result in run.results} == {name}]

    @cached_property
    def columns(self) -> list[str]:
        """Of a series such as nightly-2026-12-25, only the newest. The others are history."""
        return _newest_of_each_series({name: run for name, run in self.runs.items() if name not in self.own})

    @cached_property
    def law_columns(self) -> list[str]:
        return _newest_of_each_series(self.law_runs)

    @cached_property
    def released(self) -> list[str]:
        """Development branches have their column, but say nothing about what users get today."""
        return [name for name in self.columns if not self.runs[name].environment.development] or self.columns

    @cached_property
    def runnable(self) -> set[str]:
        """The names that `--env` knows."""
        matrix = MatrixFile(self.corpus)
        return {*matrix.entries, *matrix.own}

    @cached_property
    def history(self) -> list[str]:
        return [name for name in reversed(self.runs) if name not in self.columns and name not in self.own]

    @cached_property
    def current(self) -> list[str]:
        """Those that stand for today: `latest` and any as new, or else the newest."""
        return _current({name: self.runs[name].environment for name in self.released})

    @cached_property
    def current_law_runs(self) -> list[str]:
        infos = {name: self.law_runs[name].environment for name in self.law_columns}
        return _current({name: info for name, info in infos.items() if not info.development})

    @cached_property
    def unbuilt(self) -> list[RunInfo]:
        return [self.runs[name].environment for name in (*self.columns, *self.own) if self.runs[name].environment.error]

    @cached_property
    def surprises(self) -> list[Notice]:
        return [
            Notice(self.rows[result.case], result.variant, [name])
            for name in (*reversed(self.columns), *self.own)
            for result in self.runs[name].results
            if result.verdict.surprising and not self.runs[name].environment.error
        ]

    @cached_property
    def regressions(self) -> list[Notice]:
        """What older releases did not do and current ones do. The fewer environments show it, the newer it is."""
        notices = []
        for row in self.rows.values():
            live = row.failing_in(self.current)
            changes = row.case.variants["broken"].changes if row.case else ()
            older = self.columns[: self.columns.index(live[-1])] if live else []
            passed = any(
                (result := row.broken_in(name)) and result.outcome == Kind.OK
                for name in older
                if name not in self.current
            )
            if live and (passed or any(change.ok and change.is_before for change in changes)):
                notices.append(Notice(row, "broken", live))
        return sorted(notices, key=lambda notice: len(notice.row.failing_in(self.columns)))

    @cached_property
    def stopped_fixes(self) -> list[Notice]:
        notices = [
            Notice(row, variant, where)
            for row in self.rows.values()
            for variant in dict.fromkeys(result.variant for result in row.every())
            if (where := row.where(variant, Status.FIX_STOPPED_WORKING, self.current))
        ]
        return sorted(notices, key=lambda notice: not notice.from_thread)

    @cached_property
    def verdicts(self) -> Counter[Verdict]:
        runs = [self.runs[name] for name in (*self.released, *self.own)]
        runs += [run for run in self.law_runs.values() if not run.environment.development]
        return Counter(result.verdict for run in runs for result in run.results)


def _newest_of_each_series(runs: dict[str, Run]) -> list[str]:
    newest = {run.environment.series or (name,): name for name, run in runs.items()}
    return [name for name in runs if name in newest.values()]


def _current(infos: dict[str, RunInfo]) -> list[str]:
    dates = {name: _date(info) for name, info in infos.items()}
    since = dates.get("latest") or max(dates.values(), default=datetime.date.min)
    return [name for name, date in dates.items() if date >= since]


def _date(info: RunInfo) -> datetime.date:
    return info.date or datetime.date.max  # A maintainer's own environment has none, and is usually the newest.


def _in_time_order(runs: Sequence[Run]) -> dict[str, Run]:
    named: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: (_date(run.environment), run.environment.name.startswith("latest"))):
        name, number = run.environment.name, 1
        while name in named:
            number += 1
            name = f"{run.environment.name} ({number})"
        named[name] = run
    return named
