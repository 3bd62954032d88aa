"""What the page of one case shows."""

import shlex
from itertools import groupby
from typing import Any, NamedTuple

from packaging.version import Version

from torchrepro.corpus.blame import bounds
from torchrepro.corpus.boundaries import read_proofs
from torchrepro.corpus.case_file import Change, Expectation, Variant
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.verdicts import Status
from torchrepro.report.code_listings import listings
from torchrepro.report.library_page import origins
from torchrepro.report.overview import Overview, Row
from torchrepro.report.states import State, legend, state_of, tags_of
from torchrepro.results.runs import Result


class Period(NamedTuple):
    """Neighbouring runs with the very same result, so that a year of nightly runs takes a few lines."""

    names: list[str]
    result: Result
    state: State


def case_page(overview: Overview, row: Row) -> dict[str, Any]:
    names = [*(row.case.variants if row.case else ()), *(result.variant for result in row.every())]
    code = row.case.code if row.case else ""
    command = ["torchrepro", "run", row.id]
    # A nightly or a maintainer's own environment has no name that `run` knows.
    named = [name for name in (*overview.own, *overview.columns) if name in overview.runnable]
    if reproducing := row.where("broken", Status.REPRODUCES, named):
        command += ["--env", "own" if reproducing[-1] in overview.own else reproducing[-1]]
    variants = {name: _periods(overview, row, name) for name in dict.fromkeys(names)}
    words = (word for periods in variants.values() for period in periods for word in period.state.words)
    return {
        "row": row,
        "variants": variants,
        "timelines": {name: timeline(each) for name, each in (row.case.variants if row.case else {}).items()},
        "origins": origins(overview, row),
        "code": code,
        "listings": listings(code),
        "proofs": read_proofs(overview.corpus, row.id),
        "command": shlex.join(command),
        "legend": legend([*words, *tags_of(row)]),
    }


def timeline(variant: Variant) -> list[Change | Variant]:
    """Oldest first: what came before the variant's own outcome, that outcome, and what came after."""

    def order(change: Change) -> list[tuple[str, Version]]:
        found = bounds(change, "<", "<=") if change.is_before else bounds(change, ">=", ">", "==", "<", "<=")
        return sorted((bound.library, bound.version) for bound in found)

    changes = sorted(variant.changes, key=order)
    return [*(each for each in changes if each.is_before), variant, *(each for each in changes if not each.is_before)]


def in_words(expected: Expectation) -> str:
    check = (expected.wrong or "").replace("_", " ")
    text = {
        Kind.OK: "The result is correct.",
        Kind.RAISES: f"It raises {expected.raises}",
        Kind.WRONG: f"Nothing raises, and the result is wrong, as the check of “{check}” shows.",
        Kind.HANGS: "It hangs.",
        Kind.CRASHES: "Its process crashes.",
    }[expected.kind]
    return f"{text} (It warns: {expected.warns})" if expected.warns else text


def message_of(result: Result) -> str:
    check, _, rest = result.message.partition(":")
    return (
        f"The check of “{check.replace('_', ' ')}” fails:{rest}"
        if result.outcome == Kind.WRONG and rest
        else result.message
    )


def _periods(overview: Overview, row: Row, variant: str) -> list[Period]:
    runs = (
        (name, each[variant], overview.runs[name].environment) for name, each in row.results.items() if variant in each
    )
    states = [(name, result, state_of(row, result, info)) for name, result, info in runs]
    return [Period([name for name, *_ in group], *same) for same, group in groupby(states, key=lambda each: each[1:])]
