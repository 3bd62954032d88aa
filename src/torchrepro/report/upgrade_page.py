"""The data from which the dashboard compares any two of its environments."""

from itertools import product
from typing import Any

from torchrepro.corpus.laws import Laws
from torchrepro.corpus.libraries import SHOWN
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.verdicts import Verdict
from torchrepro.report.overview import Overview
from torchrepro.report.states import tags_of
from torchrepro.results.runs import Result, Run
from torchrepro.upgrade.forecast import effect_of


def upgrade_data(overview: Overview) -> dict[str, Any]:
    names = list(dict.fromkeys([*overview.columns, *overview.law_columns]))
    of_cases, of_laws = (
        {name: runs[name] for name in names if name in runs} for runs in (overview.runs, overview.law_runs)
    )
    laws, infos = Laws(overview.corpus), {name: run.environment for name, run in (of_laws | of_cases).items()}
    about = {
        row.id: {
            "title": row.title,
            "link": f"cases/{row.id}.html",
            "tags": [tag for tag in tags_of(row) if tag not in ("silent", "derived")],
        }
        for row in overview.rows.values()
    }
    # Most cells of laws hold everywhere, and can be no part of an answer.
    cells = [
        *_cells(of_cases, names),
        *(cell for cell in _cells(of_laws, names) if len(set(cell["kinds"]) - {None}) > 1),
    ]
    for law in {cell["case"] for cell in cells if cell["role"] == "law"}:
        about[law] = {
            "title": f"Law: {laws[law].file.title if law in laws.paths else law}",
            "link": "laws.html",
            "tags": [],
        }
    changes = product(("broken", "fix", "law"), Kind, Kind)
    return {
        "environments": [
            {
                "name": name,
                "versions": {each: infos[name].versions[each] for each in SHOWN if infos[name].versions.get(each)},
                "hasLaws": name in of_laws,
            }
            for name in names
        ],
        "about": dict(sorted(about.items())),
        "cells": cells,
        "effects": {" ".join(change): effect for change in changes if (effect := effect_of(*change))},
    }


def _cells(runs: dict[str, Run], names: list[str]) -> list[dict[str, Any]]:
    results: dict[str, dict[str, Result]] = {}
    for name, run in runs.items():
        for result in (result for result in run.results if result.role != "false_fix"):
            results.setdefault(result.id, {})[name] = result
    return [
        {
            "case": (first := next(iter(own.values()))).case,
            "variant": first.variant,
            "role": first.role,
            "kinds": [own[name].outcome if name in own and own[name].outcome.is_judged else None for name in names],
            "marks": {name: _MARKS[result.verdict] for name, result in own.items() if result.verdict in _MARKS},
        }
        for own in results.values()
    ]


_MARKS = {Verdict.CHANGED: "surprise", Verdict.UNCONFIRMED: "unconfirmed"}
