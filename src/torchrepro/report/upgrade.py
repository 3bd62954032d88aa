"""The report of `torchrepro upgrade`, for the terminal, as Markdown, and as annotations of GitHub Actions."""

import textwrap
import uuid
from collections.abc import Callable, Iterator
from itertools import groupby

from torchrepro.corpus.libraries import library_named
from torchrepro.report import markdown
from torchrepro.system.console import first_few, one_line, printable
from torchrepro.upgrade.summary import Break, Effect, Forecast, Summary

EFFECT_WORDS: dict[Effect, tuple[str, str]] = {
    "turns_silent": ("Turns silent", "After the upgrade, the result is wrong and nothing raises."),
    "starts_failing": ("Starts failing", "After the upgrade it raises, hangs or crashes, and before it did not."),
    "fix_stops": ("A fix stops working", "A fix that worked before the upgrade fails after it."),
    "fixed": ("Gets fixed", "It failed before the upgrade, and gives the correct result after it."),
}
_STEP_SUMMARY_LIMIT = 400_000
"""It shares a job's summary with the report of `compare`."""
_NAMED = 4
_MEASURE = "To measure what this cannot see, put your own training command at the end of this one:"


def as_text(summary: Summary, width: int) -> str:
    def filled(text: str, first: str = "", rest: int = 0) -> str:
        indents = {"initial_indent": first or " " * rest, "subsequent_indent": " " * rest}
        return textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False, **indents)  # type: ignore[arg-type]

    lines = [filled(_versions(summary)), _verdict(summary)]
    for each in summary.breaks:
        lines += ["", f"{one_line(_place(each))}: {each.code}", filled(_explanation(each), rest=4)]
    lines += [""] * bool(summary.not_read or summary.remarks)
    lines += map(filled, [*(f"Not read: {each}" for each in summary.not_read), *summary.remarks])
    for effect in EFFECT_WORDS:
        own = [each for each in summary.cases if each.effect == effect]
        # What the project's code does not touch takes no line of its own.
        brief = [each.case for each in own if not each.touched]
        lines += ["", filled("{}. {}".format(*EFFECT_WORDS[effect]))] * bool(own)
        lines += [filled(_forecast(e, str, str), " * ", 5) for e in own if e.touched]
        lines += [filled(", ".join(dict.fromkeys(brief)), "   ", 3)] * bool(brief)
    if any(each.touched for each in summary.cases):
        lines += ["", "* Your code has names that belong to it. `torchrepro show ID` explains each."]
    return printable("\n".join([*lines, "", filled(_MEASURE), f"    {summary.compare}"]))


def as_markdown(summary: Summary) -> str:
    def parts() -> Iterator[str]:
        yield f"### torchrepro upgrade: {_verdict(summary)}\n\n{markdown.text(_versions(summary))}\n"
        yield from ["| where | line | what breaks |\n|---|---|---|"] * bool(summary.breaks)
        for each in summary.breaks:
            place, code = (markdown.code(text, in_table=True) for text in (_place(each), each.code))
            yield f"| {place} | {code} | {markdown.text(_explanation(each))} |"
        yield from (f"\nNot read: {markdown.text(each)}" for each in summary.not_read)
        yield from (f"\n{markdown.text(each)}" for each in summary.remarks)
        for effect, own in groupby(summary.cases, key=lambda each: each.effect):
            yield "\n#### {}\n\n{}\n".format(*EFFECT_WORDS[effect])
            yield from (f"- {'**Touched.** ' * e.touched}{_forecast(e, markdown.code, markdown.text)}" for e in own)

    body = markdown.within(_STEP_SUMMARY_LIMIT, parts(), "\n", "\nThe rest is in the JSON report.")
    return f"{body}\n{_MEASURE}\n\n{markdown.block(summary.compare)}\n"


def with_annotations(summary: Summary, text: str) -> Iterator[str]:
    """GitHub is told to obey nothing in the text, which holds the project's own lines."""
    for each in summary.breaks:
        title = _property(f"Breaks with {each.package} {each.removed_in}")
        yield f"::error file={_property(each.file)},line={each.line},title={title}::{_data(_explanation(each))}"
    token = uuid.uuid4().hex
    yield from [f"::stop-commands::{token}", text, f"::{token}::"]


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _versions(summary: Summary) -> str:
    # The two distributions of Lightning mostly move as one.
    libraries = {(library_named(name), *pair): name for name, pair in reversed(summary.versions.items())}
    moves = (f"{name} {old} -> {new}" for (_, old, new), name in reversed(libraries.items()))
    return ", ".join(moves) or "No library differs."


def _verdict(summary: Summary) -> str:
    count = len({(each.file, each.line, each.cell, each.line_in_cell) for each in summary.breaks})
    lines = f"{count} line{'s' * (count > 1)} will break" if count else "No line was found to break"
    lines = lines if count or summary.judged else "Could not judge any line"
    return f"{lines}, of {summary.lines} in {summary.files} file{'s' * (summary.files != 1)}"


def _place(each: Break) -> str:
    return f"{each.file}:{each.line}" + f" (cell {each.cell}, line {each.line_in_cell})" * bool(each.cell)


def _explanation(each: Break) -> str:
    return f"In {each.package} {each.removed_in}: {each.problem} {each.replacement or ''}".strip()


def _forecast(each: Forecast, quote: Callable[[str], str], plain: Callable[[str], str]) -> str:
    def some(names: list[str]) -> str:
        return first_few(list(map(quote, names)), _NAMED)

    text = f"{quote(each.case)}: {plain(each.title)}"
    if each.kind == "law":
        text = f"law {text}, on {some(each.variants)}"
    elif each.effect == "fix_stops":
        text += f" (the fix {some(each.variants)})"
    return text + f" [you use {some(each.touched_by)}]" * each.touched
