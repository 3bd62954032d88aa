"""What `diagnose -- COMMAND` found, for the terminal and as Markdown."""

import textwrap
from collections.abc import Callable, Iterator

from torchrepro.corpus.outcomes import Kind
from torchrepro.diagnose.run_summary import Finding, RunSummary
from torchrepro.diagnose.symptoms.catalogue import TOPICS
from torchrepro.report import markdown
from torchrepro.report.diagnosis import describe_diagnosis, labelled
from torchrepro.system.console import first_few, printable, shortened

_TOPICS = {
    "loading": "what was loaded",
    "data": "the loaders",
    "forward": "the forward pass and its modes",
    "losses": "the loss",
    "gradients": "the gradients",
    "optimizers": "the optimizers and their updates",
    "schedules": "the schedule",
    "ranks": "the ranks",
}
_MAY_BE_MEANT = "This may be meant"
_STEP_SUMMARY_LIMIT = 900_000


def as_text(summary: RunSummary, width: int) -> str:
    def filled(text: str) -> str:
        return textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False)

    def listed(findings: list[Finding]) -> Iterator[str]:
        for each in findings:
            yield from ["", f"{_when(each)}  {each.symptom}"]
            yield from (labelled(label, text, width) for label, text in _lines(each, str, str))

    lines = [filled(_versions(summary)), _verdict(summary), *listed(summary.findings)]
    if summary.outcome != Kind.OK:
        lines += ["", filled(_failure(summary)), "", "\n".join(describe_diagnosis(summary, width)).rstrip()]
    if summary.may_be_meant:
        lines += ["", f"{_MAY_BE_MEANT}:", *list(listed(summary.may_be_meant))[1:]]
    closing = [*map(filled, _closing(summary))]
    return printable("\n".join([*lines, *[""] * (bool(closing) and len(lines) > 2), *closing]))


def as_markdown(summary: RunSummary) -> str:
    def listed(findings: list[Finding]) -> Iterator[str]:
        for each in findings:
            items = (f"- **{label}** {text}" for label, text in _lines(each, markdown.code, markdown.text))
            yield "\n".join([f"{markdown.code(each.symptom)} at {_when(each)}", "", *items])

    parts = [f"### torchrepro diagnose: {_verdict(summary)}", markdown.text(_versions(summary))]
    parts += listed(summary.findings)
    if summary.outcome != Kind.OK:
        parts += [markdown.text(_failure(summary)), markdown.block("\n".join(describe_diagnosis(summary, 100)).strip())]
    parts += [f"#### {_MAY_BE_MEANT}", *listed(summary.may_be_meant)] * bool(summary.may_be_meant)
    parts += map(markdown.text, _closing(summary))
    return markdown.within(_STEP_SUMMARY_LIMIT, filter(None, parts), "\n\n", "The rest is in the JSON report.")


def _versions(summary: RunSummary) -> str:
    return ", ".join(f"{name} {version}" for name, version in summary.versions.items())


def _verdict(summary: RunSummary) -> str:
    count = len(summary.findings)
    findings = f"{count} finding{'s' * (count > 1)}" if count else "No finding"
    steps = f"{'the first ' * summary.stopped}{summary.steps} step{'s' * (summary.steps != 1)}"
    if summary.outcome != Kind.OK:
        return f"The command failed after {steps}" + f", with {findings}" * bool(count)
    if not summary.steps:
        return f"{findings}, and no optimizer step" if count else "Could not judge"
    return f"{findings} in {steps}"


def _failure(summary: RunSummary) -> str:
    if summary.message.startswith("SystemExit: "):
        return f"It exits with {shortened(summary.message.removeprefix('SystemExit: '), 500)}."
    return f"It {summary.outcome} {shortened(summary.message, 500)}".strip()


def _when(finding: Finding) -> str:
    return f"step {finding.step}" + f" on rank {finding.rank}" * bool(finding.rank)


def _lines(finding: Finding, quote: Callable[[str], str], plain: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    yield "seen", plain(finding.text)
    if finding.names:
        yield "in", first_few([quote(name) for name in finding.names], 4)
    if finding.file:
        yield "line", quote(f"{finding.file}:{finding.line}")
    if finding.code:
        yield "code", quote(shortened(finding.code, 200))
    first = finding.cases[0] if finding.cases else None
    if first:
        yield "case", f"{quote(first.case)}: {plain(first.title)}"
    fixes = [fix.advice for fix in first.fixes] if first else []
    yield from (("fix", plain(advice)) for advice in fixes or [finding.advice])
    if first:
        yield from (("versions", plain(line)) for line in first.versions)
        yield from (("avoid", plain(each.advice)) for each in first.avoid)
    if finding.cases[1:]:
        yield "see also", first_few([quote(each.case) for each in finding.cases[1:]])


def _closing(summary: RunSummary) -> Iterator[str]:
    if summary.checked and not summary.findings and summary.outcome == Kind.OK:
        topics = [words for topic, words in _TOPICS.items() if TOPICS[topic][0].name in summary.checked]
        yield f"It looked for {len(summary.checked)} symptoms in {', '.join(topics[:-1])}, and {topics[-1]}."
    yield from summary.remarks
