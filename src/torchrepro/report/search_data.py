"""What static/search.js needs to rank cases in the browser as `torchrepro diagnose` does."""

from collections.abc import Sequence
from typing import Any

from torchrepro.corpus.cases import Case
from torchrepro.corpus.libraries import LIBRARIES
from torchrepro.diagnose import logs, matching, words


def search_data(cases: Sequence[Case]) -> dict[str, Any]:
    return {
        "cases": [_about(case) for case in cases],
        "libraries": {each.name: [each.traces, each.seldom_in_tracebacks] for each in LIBRARIES if each.traces},
        "logs": logs.for_browser(),
        "matching": matching.for_browser(),
        "words": words.for_browser(cases),
    }


def _about(case: Case) -> dict[str, Any]:
    (plain, common, warnings), hints = matching.phrases_of(case), case.file.diagnose
    return {
        "id": case.id,
        "plain": plain,
        "common": common,
        "warnings": warnings,
        "clues": hints.clues,
        "usual": hints.usual,
        "warns": bool(case.variants["broken"].warns),
        "silent": case.silent,
        "libraries": [each.name for each in matching.traceable(case)],
        "headings": words.headings(case).lower(),
    }
