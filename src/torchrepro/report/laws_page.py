"""The results of the laws by subject, and the page of each defect that they show."""

from collections import Counter
from typing import Any, NamedTuple

from torchrepro.corpus.laws import Laws
from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.report.library_page import since_of
from torchrepro.report.overview import Overview
from torchrepro.report.states import State, legend, state_of
from torchrepro.results.runs import Result


class Failure(NamedTuple):
    result: Result
    state: State
    link: str | None
    """To the defect or the case that explains it."""


class SubjectRow(NamedTuple):
    subject: str
    holds: int
    skipped: int
    failures: list[Failure]
    reason: str
    """Why it was skipped, where no law could judge it."""


def laws_page(overview: Overview) -> dict[str, Any]:
    """A cell that holds is only counted, which keeps the table small."""
    laws = Laws(overview.corpus)
    tables = {name: _rows(overview, laws, name) for name in reversed(overview.law_columns)}
    words = (word for rows in tables.values() for row in rows for each in row.failures for word in each.state.words)
    ran = {result.case for name in tables for result in overview.law_runs[name].results}
    return {
        "tables": tables,
        "titles": {name: laws[name].file.title for name in laws.paths if name in ran},
        "legend": legend([*words, Status.HOLDS, Status.SKIPPED]),
    }


def defect_pages(overview: Overview) -> dict[str, dict[str, Any]]:
    laws, cells = Laws(overview.corpus), dict[str, dict[str, list[Result]]]()
    for name in overview.law_columns:
        for result in overview.law_runs[name].results:
            if result.cause:
                cells.setdefault(result.cause, {}).setdefault(name, []).append(result)
    defects = filter(None, map(laws.defect, cells))
    return {each.id: {"defect": each, "since": since_of(each), "cells": cells.get(each.id, {})} for each in defects}


def _rows(overview: Overview, laws: Laws, name: str) -> list[SubjectRow]:
    run, by_subject = overview.law_runs[name], dict[str, list[Result]]()
    for result in run.results:
        by_subject.setdefault(result.variant, []).append(result)

    def link(cause: str | None) -> str | None:
        folder = "defects" if cause in laws.defect_paths else "cases" if cause in overview.rows else None
        return folder and f"{folder}/{cause}.html"

    rows = []
    for subject, results in sorted(by_subject.items()):
        counts = Counter(result.status for result in results)
        others = [r for r in results if r.verdict != Verdict.SKIPPED and (r.status, r.verdict) != _AS_IT_SHOULD]
        failures = [Failure(each, state_of(None, each, run.environment), link(each.cause)) for each in others]
        reason = results[0].message if counts[Status.SKIPPED] == len(results) else ""
        rows.append(SubjectRow(subject, counts[Status.HOLDS], counts[Status.SKIPPED], failures, reason))
    return rows


_AS_IT_SHOULD = (Status.HOLDS, Verdict.EXPECTED)
