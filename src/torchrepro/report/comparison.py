"""The report of a comparison, for the terminal and as Markdown for a pull request."""

import textwrap
from collections.abc import Callable, Iterator

from torchrepro.bisect.summary import Found
from torchrepro.compare.summary import Reported, Summary
from torchrepro.corpus.libraries import library_named, trains_models
from torchrepro.report import markdown
from torchrepro.system.console import first_few, printable

Quote = Callable[[str], str]
_VERSIONS_SHOWN = 4
_STEP_SUMMARY_LIMIT = 900_000


def as_text(summary: Summary, width: int) -> str:
    def filled(text: str, first: str = "", rest: int = 0) -> str:
        options = {"break_on_hyphens": False, "break_long_words": False}
        return textwrap.fill(text, width, initial_indent=first.ljust(rest), subsequent_indent=" " * rest, **options)  # type: ignore[arg-type]

    def rows(differences: list[Reported]) -> Iterator[str]:
        heads = [f"  step {each.step}  {each.kind}  " for each in differences]
        indent = max(map(len, heads), default=0)
        for head, each in zip(heads, differences, strict=True):
            yield filled(sentence(each), head, indent)
            yield from (filled(line, rest=indent) for line in explanations(each, str))

    lines = [filled(versions_line(summary)), verdict(summary), *rows(summary.differences)]
    if summary.undecided:
        lines += [filled(summary.undecided), *rows(summary.unrepeatable)]
    return printable("\n".join([*lines, *map(filled, summary.remarks)]))


def as_markdown(summary: Summary) -> str:
    def table(differences: list[Reported]) -> list[str]:
        def cell(text: str) -> str:
            return markdown.code(text, in_table=True)

        def row(each: Reported) -> str:
            cause = "<br>".join(explanations(each, cell, markdown.text))
            return f"| {each.step} | {each.kind} | {markdown.text(sentence(each))} | {cause} |"

        rows = map(row, differences)
        return ["\n".join(["| step | kind | difference | cause |", "|---|---|---|---|", *rows])] * bool(differences)

    sides = f"From {markdown.code(summary.old.name)} to {markdown.code(summary.new.name)}"
    parts = [f"### torchrepro compare: {verdict(summary)}", f"{sides}: {markdown.text(versions_line(summary))}"]
    parts += table(summary.differences)
    parts += [markdown.text(summary.undecided), *table(summary.unrepeatable)] if summary.undecided else []
    parts += [markdown.text(remark) for remark in summary.remarks]
    return markdown.within(_STEP_SUMMARY_LIMIT, parts, "\n\n", "The rest is in the JSON report.")


def versions_line(summary: Summary) -> str:
    used = set(map(library_named, (*summary.old.libraries, *summary.new.libraries)))
    names = sorted(summary.versions, key=lambda name: (library_named(name) not in used, not trains_models(name)))
    count = min(_VERSIONS_SHOWN, sum(library_named(name) in used for name in names) or 2)
    count = len(names) if len(names) <= count + 1 else count
    moves = [f"{name} {' -> '.join(v or 'absent' for v in summary.versions[name])}" for name in names[:count]]
    return ", ".join([*moves, *[f"{len(names) - count} more"] * (len(names) > count)]) or "No package differs."


def verdict(summary: Summary) -> str:
    count, steps = len(summary.differences), f"{summary.steps} step{'s' * (summary.steps != 1)}"
    steps = f"the first {steps}" if summary.old.stopped or summary.new.stopped else steps
    if count:
        return f"{count} difference{'s' * (count > 1)} in {steps}" if summary.steps else "1 difference before any step"
    return f"Could not judge, after {steps}" if summary.undecided else f"No difference in {steps}"


def sentence(difference: Reported) -> str:
    return difference.text + f" (Rank {difference.rank}.)" * bool(difference.rank and difference.kind != "outcome")


def explanations(difference: Reported, quote: Quote, plain: Quote = str) -> Iterator[str]:
    for number, found in enumerate(difference.changes or ()):
        yield f"{'changed again in' if number else 'since'} {_release(found, quote)}"
    for repeat in filter(None, (found.repeat_gave for found in difference.unreliable or ())):
        yield f"no release is named: a repeat of {quote(repeat.label)} gave something else"
    if difference.not_found:
        yield f"no release is named: {plain(difference.not_found)}"
    is_sure = difference.changes or difference.kind == "outcome"
    for number, known in enumerate(difference.cases):
        lead = ("known" if is_sure and not number else "may be") + ", on the old side" * (known.side == "old")
        yield f"{lead}: {quote(known.case)} ({plain(known.title)})"
        yield from (f"fix: {plain(fix)}" for fix in known.fixes[:1] if not number and known.side == "new")


def _release(found: Found, quote: Quote) -> str:
    def names(items: list[str]) -> str:
        return first_few(list(map(quote, items)))

    if not any(found.is_installed):
        text = f"something after {quote(found.before_side.label)}, up to {quote(found.after_side.label)}"
    elif not all(found.is_installed):
        text = f"{quote(found.package)} was {'added' if found.is_installed[1] else 'removed'}"
    else:
        text = f"{quote(f'{found.package} {found.after}')} (not in {quote(found.before)})"
    text += f", or one of {names(found.untestable_between)}, which cannot be tested" * bool(found.untestable_between)
    text += f", together with {names(found.together_with)}" * bool(found.together_with)
    return text + f", which could not be tested apart from {names(found.inseparable)}" * bool(found.inseparable)
