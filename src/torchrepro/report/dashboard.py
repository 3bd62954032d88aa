"""The dashboard: a static site that works from disk, and loads nothing from elsewhere."""

import json
from pathlib import Path
from typing import Any

from torchrepro.corpus.blame import at_fault
from torchrepro.corpus.case_file import KINDS
from torchrepro.corpus.laws import Laws
from torchrepro.corpus.libraries import SHOWN
from torchrepro.report.case_page import case_page, in_words, message_of
from torchrepro.report.defects import live_defects
from torchrepro.report.headline import headline
from torchrepro.report.laws_page import defect_pages, laws_page
from torchrepro.report.library_page import library_pages, origins
from torchrepro.report.overview import Overview, Row
from torchrepro.report.pages import templates
from torchrepro.report.search_data import search_data
from torchrepro.report.states import MEANINGS, State, legend, state_of, tags_of
from torchrepro.report.summary import badge, markdown_summary
from torchrepro.report.upgrade import EFFECT_WORDS
from torchrepro.report.upgrade_page import upgrade_data
from torchrepro.results.runs import Run, tally
from torchrepro.system.console import one_line
from torchrepro.system.files import read_text, write_text
from torchrepro.system.outputs import require_output

_HERE = Path(__file__).parent
_SEARCHED = 300
"""Characters of each message that the search box looks through."""


def write_site(overview: Overview, out: Path) -> None:
    files = {
        **_pages(overview),
        "search-data.js": _script("SEARCH", search_data([row.case for row in overview.rows.values() if row.case])),
        "upgrade-data.js": _script("UPGRADE", upgrade_data(overview)),
        "summary.md": markdown_summary(overview),
        "badge.json": badge(overview),
        "results.schema.json": json.dumps(Run.model_json_schema(), indent=1) + "\n",
        **{path.name: read_text(path) for path in (_HERE / "static").iterdir()},
    }
    if released := [run for run in overview.law_runs.values() if not run.environment.development]:
        files["defects.md"] = live_defects(released[-1], Laws(overview.corpus))
    for name in files:  # All or nothing.
        require_output(out / name)
    for name, text in files.items():
        write_text(out / name, text)


def _pages(overview: Overview) -> dict[str, str]:
    pages, libraries = templates(), library_pages(overview)
    pages.globals |= {"overview": overview, "SHOWN": SHOWN, "KINDS": KINDS, "MEANINGS": MEANINGS}
    pages.filters |= {"tally": tally, "search_text": _search_text, "tags": tags_of, "legend": legend}
    pages.filters |= {"in_words": in_words, "message": message_of, "origins": lambda row: origins(overview, row)}
    pages.filters["at_fault"] = lambda row: at_fault(row.case) if row.case else []
    wanted: dict[str, tuple[str, dict[str, Any]]] = {
        "index.html": ("index", _index(overview)),
        "libraries.html": ("libraries", {"libraries": libraries}),
        "upgrade.html": ("upgrade", {"effects": EFFECT_WORDS}),
        "laws.html": ("laws", laws_page(overview)),
        **{f"libraries/{name}.html": ("library", {"page": page}) for name, page in libraries.items()},
        **{f"defects/{name}.html": ("defect", about) for name, about in defect_pages(overview).items()},
        **{f"cases/{row.id}.html": ("case", case_page(overview, row)) for row in overview.rows.values()},
    }
    return {
        path: pages.get_template(f"{template}.html").render(root="../" * path.count("/"), **about)
        for path, (template, about) in wanted.items()
    }


def _index(overview: Overview) -> dict[str, Any]:
    def state(row: Row, name: str) -> State:
        return state_of(row, row.broken_in(name), overview.runs[name].environment, row.results.get(name, {}).values())

    rows = overview.rows.values()
    # Its own environment comes first, since it is mostly an old one.
    own = {row.id: [state(row, row.id) if row.id in overview.own else None] * bool(overview.own) for row in rows}
    grid = {row.id: [*own[row.id], *(state(row, name) for name in overview.columns)] for row in rows}
    words = [word for states in grid.values() for each in states if each for word in each.words]
    words += ["GPU" for name in overview.columns if overview.runs[name].environment.device == "cuda"]
    return {
        "headline": headline(overview),
        "grid": grid,
        "libraries": sorted({library for row in rows if row.case for library in at_fault(row.case)}),
        "areas": sorted({row.case.area for row in rows if row.case}),
        "legend": legend([*words, *(tag for row in rows for tag in tags_of(row))]),
    }


def _script(name: str, data: dict[str, Any]) -> str:
    """A page on disk may load a script, and no JSON."""
    return f"// torchrepro's dashboard: data.\nconst {name} = {json.dumps(data, separators=(',', ':'))};\n"


def _search_text(row: Row) -> str:
    messages = (result.message[:_SEARCHED] for result in row.every() if result.outcome.is_judged)
    variants = row.case.variants.values() if row.case else ()
    declared = (text for variant in variants for text in (variant.raises, variant.warns) if text)
    return one_line(" ".join(dict.fromkeys([row.id, row.title, *declared, *messages]))).lower()
