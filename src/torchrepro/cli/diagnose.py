"""The command that finds a user's failure in the corpus."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from torchrepro.cli import options
from torchrepro.errors import Exit
from torchrepro.system.console import plain_console, printable
from torchrepro.system.outputs import check_outputs, write_output


def diagnose(
    log: Annotated[str, Argument(metavar="[FILE]", help="A log, words in quotes, or - for stdin.")] = "-",
    python: Annotated[str | None, Option(metavar="PATH", help="Offer only fixes that work there.")] = None,
    freeze: Annotated[Path | None, Option(metavar="FILE", help="The same, from pip freeze or a lock file.")] = None,
    json: options.Json = None,
    corpus: options.CorpusFolder = None,
) -> None:
    """Name the cases and the changes of API that a log matches, with their fixes. Exits 1 if none does.

    \b
    torchrepro diagnose train.log --python .venv
    python train.py 2>&1 | torchrepro diagnose
    torchrepro diagnose "frozen layer still changes"
    """
    from torchrepro.diagnose import matching
    from torchrepro.diagnose.advice import advise
    from torchrepro.diagnose.api_changes import ApiErrorLog
    from torchrepro.diagnose.installed import users_versions
    from torchrepro.diagnose.logs import open_log, pieces
    from torchrepro.report.diagnosis import describe_diagnosis

    check_outputs(json, inputs=[log, freeze])
    cases, versions = options.open_corpus(corpus).cases.values(), users_versions(python, freeze)
    with open_log(log) as stream:
        errors = ApiErrorLog()
        matches = matching.diagnose(errors.watching(pieces(stream, log)), cases, versions)
    diagnosis = advise(matches, versions, errors.changes(versions.versions))
    console = plain_console(stderr=json == "-")
    console.print(printable("\n".join(describe_diagnosis(diagnosis, min(console.width, 110))).strip()))
    write_output(json, diagnosis.to_json())
    raise typer.Exit(Exit.AS_EXPECTED if diagnosis.matches or diagnosis.api_changes else Exit.CHANGED)
