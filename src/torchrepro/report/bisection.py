"""The report of a bisection, for the terminal and as Markdown for an upstream issue."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

from torchrepro.bisect.summary import Found, Summary
from torchrepro.corpus.boundaries import StepRecord
from torchrepro.corpus.libraries import LIBRARIES
from torchrepro.environments.cache_folders import cache_folder
from torchrepro.report import markdown
from torchrepro.system.console import printable, shortened
from torchrepro.system.outputs import is_ours

Quote = Callable[[str], str]
_MESSAGE_SHOWN = 400


def as_text(summary: Summary) -> str:
    parts = ["\n".join([title, *(f"  {line}" for line in lines)]) for title, lines in _sections(summary, str)]
    return printable("\n\n".join([*parts, f"Repeat: {summary.command}"]))


def as_markdown(summary: Summary) -> str:
    sections = _sections(summary, markdown.code)
    parts = ["\n".join([f"### {title}\n", *(f"- {line}" for line in lines)]) for title, lines in sections]
    return "\n\n".join([*parts, "To repeat it with torchrepro:", markdown.block(summary.command)]) + "\n"


def default_place(summary: Summary) -> Path:
    """In the cache, under a name that no edited report has."""
    name = re.sub(r"[^\w.-]+", "_", summary.target.replace(":", "."))[:100]
    paths = (cache_folder("reports") / f"{name}{f'.{n}' * bool(n)}.md" for n in count())
    return next(path for path in paths if not path.exists() or is_ours(path))


def _sections(summary: Summary, quote: Quote) -> list[tuple[str, list[str]]]:
    target = quote(summary.target)
    sections = [
        (f"{_culprit(each, quote)} changed the outcome of {target}", _facts(each, quote)) for each in summary.changes
    ]
    for each in summary.unreliable:
        assert each.repeat_gave
        lines = [_side("first run", each.before_side, quote), _side("first run", each.after_side, quote)]
        lines.append(_side("repeat", each.repeat_gave, quote))
        sections.append((f"{target} is flaky: a repeat gave another outcome, so no boundary is named", lines))
    untestable = [quote(side.label) for side in summary.log if side.outcome == "untestable"]
    if not sections:
        lines = [_side("from", summary.ends[0], quote), _side("to", summary.ends[1], quote)]
        if not summary.scanned:
            lines.append("A change that was later undone may lie between them: --scan tests every point.")
        lines += [f"Untestable: {', '.join(untestable)}"] * bool(untestable)
        sections.append((f"{'All that could be tested' if summary.scanned else 'Both ends'} agree on {target}", lines))
    if summary.remarks:
        sections.append(("How the two sides were read", list(map(quote, summary.remarks))))
    return sections


def _culprit(found: Found, quote: Quote) -> str:
    if not any(found.is_installed) or found.untestable_between:
        return f"Something after {quote(found.before_side.label)}, up to {quote(found.after_side.label)},"
    name = found.after_side.label if found.is_commit else f"{found.package} {found.after}"
    return quote(name if found.is_installed[1] else f"Removing {found.package}")


def _facts(found: Found, quote: Quote) -> list[str]:
    def names(items: list[str]) -> str:
        return ", ".join(map(quote, items))

    packages = found.after_side.packages or {}
    beside = [
        f"{name} {packages[name]}"
        for name in (name for library in LIBRARIES if library.shown for name in library.distributions)
        if name in packages and name != found.package
    ]
    moved = [f"{name} {old or 'absent'} to {new or 'absent'}" for name, (old, new) in found.also_differed.items()]
    cleared = not (found.inseparable or found.together_with or found.is_commit)
    optional = [
        (
            found.untestable_between,
            f"The change may lie in any of these, which are untestable: {names(found.untestable_between)}",
        ),
        (found.together_with, f"Only together with the change in {names(found.together_with)}: neither does it alone."),
        (found.companion_of, f"{quote(found.companion_of or '')} is not the cause: this came along with it."),
        (found.inseparable, f"Could not be tested apart from {names(found.inseparable)}, which may be the cause."),
        (True, f"With: {names([f'Python {found.after_side.python}', *beside])}"),
        (moved, f"Also differed{', and did not cause it' * cleared}: {names(moved)}"),
        (not moved, "Nothing else differed."),
        (found.link, f"Upstream: {found.link}"),
    ]
    sides = [_side("last before", found.before_side, quote), _side("first after", found.after_side, quote)]
    return [*sides, *(line for applies, line in optional if applies)]


def _side(role: str, side: StepRecord, quote: Quote) -> str:
    notes = [str(side.date)] * bool(side.date and str(side.date) != side.label) + ["yanked"] * side.yanked
    message = shortened(side.message, _MESSAGE_SHOWN)
    when = f" ({', '.join(notes)})" if notes else ""
    return f"{role}: {quote(side.label)}{when}: {side.outcome}{f' {quote(message)}' if message else ''}"
