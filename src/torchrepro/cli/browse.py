"""Commands that only read the corpus."""

from typing import Annotated

from typer import Option

from torchrepro.cli import options
from torchrepro.corpus.cases import of_kinds
from torchrepro.corpus.laws import Laws
from torchrepro.errors import BadInput
from torchrepro.report.cases import list_json, print_case, print_list
from torchrepro.system.console import plain_console
from torchrepro.system.outputs import check_outputs, write_output


def list_cases(
    kind: options.Kinds = None,
    laws: Annotated[bool, Option("--laws", help="List the laws, and the defects that they found.")] = False,
    json: options.Json = None,
    corpus: options.CorpusFolder = None,
) -> None:
    """List the cases, or the laws."""
    opened = options.open_corpus(corpus)
    if laws and (kind or json):
        raise BadInput("--laws goes with neither --kind nor --json.")
    if laws:
        from torchrepro.report.laws import print_law_list

        return print_law_list(plain_console(), Laws(opened))
    cases = of_kinds(opened.cases.values(), kind or ())
    check_outputs(json)
    return write_output(json, list_json(cases)) if json else print_list(plain_console(), cases)


def show(case: options.OneCase, corpus: options.CorpusFolder = None) -> None:
    """Show a case, a law or a defect: its story, its expected outcomes, and its code.

    \b
    torchrepro show checkpoint_before_lora
    torchrepro show trainer_accumulation_equals_large_batch:masked-bert
    """
    opened = options.open_corpus(corpus)
    if defect := Laws(opened).defect(case):
        from torchrepro.report.defects import defect_report
        from torchrepro.results.files import law_record_paths, read_runs

        plain_console().print(defect_report(defect, read_runs(law_record_paths(opened))), end="")
    elif cell := Laws(opened).find_cell(case):
        from torchrepro.report.laws import print_law

        print_law(plain_console(), cell.law, cell.subject if ":" in case else None)
    else:
        print_case(plain_console(), opened.find_cell(case).case)
