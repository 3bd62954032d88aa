"""A Markdown summary for a job's step summary, and a shields.io endpoint file."""

import json
from collections.abc import Iterator

from torchrepro.corpus.verdicts import Verdict
from torchrepro.report.differences import brief
from torchrepro.report.grid import LOOKS, MARKS, describe_versions
from torchrepro.report.markdown import code, within
from torchrepro.report.overview import Notice, Overview
from torchrepro.results.runs import Result, tally

# GitHub drops a step summary of more than 1 MiB.
_MOST_NOTICES, _MOST_BYTES = 50, 900_000


def markdown_summary(overview: Overview) -> str:
    return within(_MOST_BYTES, _lines(overview), "\n", "\nThe rest is in the dashboard.")


def badge(overview: Overview) -> str:
    """shields.io refuses a file with any key that it does not know."""
    counts = overview.verdicts
    if counts[Verdict.ERROR]:
        message, colour = f"{counts[Verdict.ERROR]} could not be judged", "red"
    elif counts[Verdict.CHANGED]:
        message, colour = f"{counts[Verdict.CHANGED]} changed", "orange"
    elif counts[Verdict.EXPECTED]:
        message, colour = f"{counts[Verdict.EXPECTED]} as expected", "brightgreen"
    else:
        message, colour = "unconfirmed" if counts[Verdict.UNCONFIRMED] else "nothing ran", "lightgrey"
    return json.dumps({"schemaVersion": 1, "label": "torchrepro", "message": message, "color": colour}) + "\n"


def _lines(overview: Overview) -> Iterator[str]:
    yield "## torchrepro\n\n| environment | versions | verdicts |\n|---|---|---|"
    for name in (*overview.columns, *overview.own):
        run = overview.runs[name]
        yield f"| {code(name, in_table=True)} | {code(describe_versions(run), in_table=True)} | {tally(run.results)} |"
    for name, run in overview.law_runs.items():
        versions = code(describe_versions(run), in_table=True)
        yield f"| {code(name, in_table=True)}, laws | {versions} | {tally(run.results)} |"
    of_laws = [(name, r) for name, run in overview.law_runs.items() for r in run.results if r.verdict.surprising]
    yield "\n### Surprises\n" + ("" if overview.surprises or overview.unbuilt or of_laws else "\nNone.")
    yield from (f"- {code(r.id)} on {code(name)}: {code(brief(r))}" for name, r in of_laws[:_MOST_NOTICES])
    yield from [f"- and {len(of_laws) - _MOST_NOTICES} more cells of laws"] * (len(of_laws) > _MOST_NOTICES)
    for info in overview.unbuilt:
        yield f"- {code(info.name)} could not run: {code((info.error or '')[:500])}"
    yield from _notices(overview.surprises)
    for title, notices in (
        ("Live regressions", overview.regressions),
        ("Fixes that stopped working", overview.stopped_fixes),
    ):
        yield from [f"\n### {title}\n"] * bool(notices)
        yield from _notices(notices)
    if overview.columns:
        yield "\n### Cases\n\nA dash is a skip, ! a surprise, and ? an outcome that is unconfirmed.\n"
        yield f"| case | {' | '.join(code(name, in_table=True) for name in overview.columns)} |"
        yield "|---" * (len(overview.columns) + 1) + "|"
        for row in overview.rows.values():
            cells = (_cell(row.results.get(name, {})) for name in overview.columns)
            yield f"| {code(row.id, in_table=True)}{' (simulated)' * bool(row.simulated)} | {' | '.join(cells)} |"


def _notices(notices: list[Notice]) -> Iterator[str]:
    for notice in notices[:_MOST_NOTICES]:
        result, where = notice.result, ", ".join(map(code, notice.environments))
        expected = f"; expected {code(result.expected[:300])}" if result.expected else ""
        name = code(result.id) + " (simulated)" * bool(result.simulated)
        yield f"- {name} on {where}: {code(brief(result))}{expected}"
    yield from [f"- and {len(notices) - _MOST_NOTICES} more"] * (len(notices) > _MOST_NOTICES)


def _cell(results: dict[str, Result]) -> str:
    marks = sorted({MARKS.get(result.verdict, "") for result in results.values()})
    return (LOOKS[results["broken"].status].word if "broken" in results else "") + "".join(marks)
