"""The dashboard: a static site that works from disk, and loads nothing from elsewhere."""

import json
import shlex
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from torchrepro.corpus.boundaries import read_proofs
from torchrepro.corpus.case_file import KINDS
from torchrepro.corpus.laws import Laws
from torchrepro.corpus.libraries import SHOWN
from torchrepro.corpus.verdicts import Status, Verdict
from torchrepro.report.code_listings import listings
from torchrepro.report.defects import live_defects
from torchrepro.report.grid import LOOKS
from torchrepro.report.headline import headline
from torchrepro.report.overview import Overview, Row
from torchrepro.report.pages import templates
from torchrepro.report.summary import badge, markdown_summary
from torchrepro.results.runs import Result, Run, tally
from torchrepro.system.console import one_line
from torchrepro.system.files import read_text, write_text
from torchrepro.system.outputs import require_output

_HERE = Path(__file__).parent
_SEARCHED = 300
"""Characters of each message that the search box looks through."""


def write_site(overview: Overview, out: Path) -> None:
    pages = templates()
    pages.globals |= {"overview": overview, "SHOWN": SHOWN, "KINDS": KINDS, "LOOKS": LOOKS, "Status": Status}
    pages.filters |= {"tally": tally, "search_text": _search_text, "notes": _notes}
    rows, page = overview.rows.values(), pages.get_template("case.html")
    libraries = sorted({library for row in rows for library in row.libraries})
    areas = sorted({row.case.area for row in rows if row.case})
    files = {
        "index.html": pages.get_template("index.html").render(
            root="", headline=headline(overview), libraries=libraries, areas=areas
        ),
        "summary.md": markdown_summary(overview),
        "badge.json": badge(overview),
        "results.schema.json": json.dumps(Run.model_json_schema(), indent=1) + "\n",
        **{path.name: read_text(path) for path in (_HERE / "static").iterdir()},
        **{f"cases/{row.id}.html": page.render(row=row, root="../", **_about(overview, row)) for row in rows},
    }
    if released := [run for run in overview.law_runs.values() if not run.environment.development]:
        files["defects.md"] = live_defects(released[-1], Laws(overview.corpus))
    for name in files:  # All or nothing.
        require_output(out / name)
    for name, text in files.items():
        write_text(out / name, text)


def _search_text(row: Row) -> str:
    messages = (result.message[:_SEARCHED] for result in row.every() if result.outcome.is_judged)
    variants = row.case.variants.values() if row.case else ()
    declared = (text for variant in variants for text in (variant.raises, variant.warns) if text)
    return one_line(" ".join(dict.fromkeys([row.id, row.title, *declared, *messages]))).lower()


def _notes(results: dict[str, Result]) -> Iterator[tuple[str, str]]:
    """What a cell of the grid says beside the outcome of `broken`, each with its style."""
    verdicts = {result.verdict for result in results.values()}
    stopped = sum(result.status == Status.FIX_STOPPED_WORKING for result in results.values())
    if any(verdict.surprising for verdict in verdicts):
        yield "surprise", "! surprise"
    if Verdict.UNCONFIRMED in verdicts:
        yield "unconfirmed", "? unconfirmed"
    if stopped:
        yield "stopped", f"{stopped} fix{'es' * (stopped > 1)} stopped"


def _about(overview: Overview, row: Row) -> dict[str, Any]:
    names = [*(row.case.variants if row.case else ()), *(result.variant for result in row.every())]
    code = row.case.code if row.case else ""
    command = ["torchrepro", "run", row.id]
    # A nightly or a maintainer's own environment has no name that `run` knows.
    named = [name for name in (*overview.own, *overview.columns) if name in overview.runnable]
    if reproducing := row.where("broken", Status.REPRODUCES, named):
        command += ["--env", "own" if reproducing[-1] in overview.own else reproducing[-1]]
    return {
        "variants": {name: _periods(row, name) for name in dict.fromkeys(names)},
        "code": code,
        "listings": listings(code),
        "proofs": read_proofs(overview.corpus, row.id),
        "command": shlex.join(command),
    }


def _periods(row: Row, variant: str) -> list[tuple[list[str], Result]]:
    """Neighbouring runs with the very same result, so that a year of nightly runs takes a few lines."""
    results = [(name, each[variant]) for name, each in row.results.items() if variant in each]
    return [([name for name, _ in group], result) for result, group in groupby(results, key=lambda pair: pair[1])]
