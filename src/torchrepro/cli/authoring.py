"""Commands that take a case away, or add one."""

import shlex
from typing import Annotated

import typer
from typer import Argument, Option

from torchrepro.cli import options
from torchrepro.corpus.spec import Spec
from torchrepro.errors import BadInput, Exit
from torchrepro.system.console import printable, tell
from torchrepro.system.outputs import HTML_COMMENT, check_outputs, signed, write_output
from torchrepro.system.subprocesses import as_arguments


def export(
    case: options.OneVariant,
    env: Annotated[str | None, Option(metavar="NAME", help="Pin the versions of this environment.")] = None,
    out: Annotated[str, Option("--out", "-o", metavar="FILE", help="Default: standard output.")] = "-",
    corpus: options.CorpusFolder = None,
) -> None:
    """Write a variant or a LAW:SUBJECT as one script that needs no torchrepro, or a defect as a bug report.

    \b
    torchrepro export kbit_prep_drops_input_hook --out repro.py
    uv run repro.py
    torchrepro export merged_adapter_equals_unmerged:adapter-lora-linear
    """
    from torchrepro.authoring import export as exporting
    from torchrepro.authoring.law_export import export_law
    from torchrepro.corpus.laws import Laws
    from torchrepro.report.defects import defect_report
    from torchrepro.results.files import law_record_paths, read_runs

    opened = options.open_corpus(corpus)
    check_outputs(out)
    if defect := Laws(opened).defect(case):
        runs = [run for run in read_runs(law_record_paths(opened)) if env in (None, run.environment.name)]
        write_output(out, signed(defect_report(defect, runs), HTML_COMMENT))
    elif cell := Laws(opened).find_cell(case):
        write_output(out, export_law(opened, cell, env))
    else:
        write_output(out, exporting.export(opened, opened.find_cell(case), env))


def new(
    case: Annotated[str, Argument(metavar="ID")],
    area: Annotated[str, Option(metavar="NAME", help="Its topic, and its folder under cases/.")] = "training_loop",
    corpus: options.CorpusFolder = None,
) -> None:
    """Start a case from a skeleton that already runs.

    \b
    torchrepro new loss_detached_by_item --area autograd
    torchrepro new our_failure --corpus team-cases
    """
    from torchrepro.authoring.skeleton import write_skeleton

    root = options.open_corpus(corpus).root
    if corpus is None and not (root / "pyproject.toml").exists():
        raise BadInput("This torchrepro is not a checkout. Name a folder for your own cases: --corpus DIR.")
    for path in write_skeleton(root, case, area):
        tell(f"Wrote {path}")
    tell(f"Edit both, then run: torchrepro propose {shlex.join([path.stem, *as_arguments([('--corpus', corpus)])])}")


def propose(case: options.OneCase, env: options.Envs = None, corpus: options.CorpusFolder = None) -> None:
    """Run a case in every environment, and print the outcomes that its case file could expect.

    \b
    torchrepro propose loss_detached_by_item --env 2019-12 --env latest
    """
    from torchrepro.authoring import proposal
    from torchrepro.matrix.environments import matrix_environments
    from torchrepro.matrix.many_environments import run_environments
    from torchrepro.matrix.plan import Plan

    opened = options.open_corpus(corpus)
    found = opened.find(case)
    plan = Plan(opened, (found.id,))
    runs = list(run_environments(matrix_environments(plan, env or (), (), Spec()), plan))
    tell(f"\nThis is what happened, not what should. Explain each outcome before it goes into {found.path}\n")
    print(printable("\n".join(proposal.propose(found, runs))))
    if not any(result.outcome.is_judged for run in runs for result in run.results):
        raise typer.Exit(Exit.COULD_NOT_RUN)
