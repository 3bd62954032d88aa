"""The corpus itself, as `list` and `show` print it."""

import functools
import json
from collections.abc import Collection

from rich.console import Console
from rich.text import Text

from torchrepro.corpus.case_file import KINDS
from torchrepro.corpus.cases import Case
from torchrepro.report.paragraphs import print_paragraph
from torchrepro.system.console import one_line, printable


def list_json(cases: Collection[Case]) -> str:
    entries = [
        {
            "id": case.id,
            "title": case.file.title,
            "area": case.area,
            "kind": case.file.kind,
            "derived": case.file.derived and one_line(case.file.derived),
            "silent": case.silent,
            "simulated": case.file.simulated and one_line(case.file.simulated),
            "gpus": case.file.gpus,
            "variants": [{"name": name, "role": variant.role} for name, variant in case.variants.items()],
        }
        for case in cases
    ]
    return json.dumps({"schema": 1, "cases": entries}, indent=1) + "\n"


def print_list(console: Console, cases: Collection[Case]) -> None:
    width, area, lines = max((len(case.id) for case in cases), default=0), None, []
    for case in cases:
        if case.area != area:
            area = case.area
            lines.append(Text(area, "bold"))
        lines.append(Text.assemble(f"  {case.id:{width}}  {printable(case.file.title)}", (_tags(case), "dim")))
    console.print(Text("\n").join(lines))


def print_case(console: Console, case: Case) -> None:
    paragraph = functools.partial(print_paragraph, console)
    file = case.file
    console.print(printable(f"{case.id}: {file.title}{_tags(case)}\n"), style="bold")
    paragraph(
        f"Source: {', '.join(str(part) for part in (file.source.title, file.source.date, file.source.url) if part)}"
    )
    if file.kind:
        paragraph(f"Kind: {file.kind} ({KINDS[file.kind]})")
    if file.derived:
        paragraph(f"Derived by us, and not reported as such: {file.derived}")
    if file.stand_in:
        paragraph(f"With a stand-in for the reported trigger: {file.stand_in}")
    paragraph(f"Requires: {', '.join(map(str, file.requires)) or 'nothing'}")
    paragraph(f"Cause: {file.cause}")
    if file.environment:
        paragraph(f"Its own environment (--env own): {file.environment}")
    if file.simulated:
        paragraph(f"Simulated: {file.simulated}")
    if file.gpus and not file.seen_on_gpu:
        paragraph("Unconfirmed: this case has never run on GPUs. Its outcomes are predictions.")
    for name, variant in case.variants.items():
        role = f" ({variant.role.replace('_', ' ')}{', from the thread' * variant.from_thread})"
        console.print(f"\n{name}{role * (variant.role != 'broken')}", style="bold")
        if variant.advice:
            paragraph(variant.advice, "  ")
        if variant.given_for:
            paragraph(f"Given for: {', '.join(map(str, variant.given_for))}", "  ")
        if variant.requires:
            paragraph(f"Requires: {', '.join(map(str, variant.requires))}", "  ")
        paragraph(f"Outcome: {variant}", "  ")
        for change in variant.changes:
            paragraph(f"With {change.condition}: {change}. {change.why} {change.url or ''}", "  ")
    console.print(f"\ncases/{case.area}/{case.code_path.name}\n", style="bold")
    console.print(printable(case.code))
    console.print(f"Run it: torchrepro run {case.id}")


def _tags(case: Case) -> str:
    file = case.file
    tags: dict[str | None, object] = {
        file.kind: file.kind,
        "silent": case.silent,
        "derived": file.derived,
        "simulated": file.simulated,
    }
    tags[f"{file.gpus} GPUs"] = file.gpus
    return "".join(f" [{tag}]" for tag, applies in tags.items() if applies)
