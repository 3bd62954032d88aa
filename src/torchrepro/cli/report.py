"""Commands that compare and publish results."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from torchrepro.cli import options
from torchrepro.system.console import printable, tell


def report(
    results: Annotated[list[Path] | None, Argument(help="Results files or folders. Default: those in ci/.")] = None,
    out: options.OutFolder = Path("torchrepro-site"),
    corpus: options.CorpusFolder = None,
) -> None:
    """Build the dashboard, with summary.md, defects.md, badge.json and results.schema.json beside it.

    \b
    torchrepro report
    torchrepro report torchrepro-results --out site
    """
    from torchrepro.report.dashboard import write_site
    from torchrepro.report.headline import headline
    from torchrepro.report.overview import Overview
    from torchrepro.results.files import read_runs

    opened = options.open_corpus(corpus)
    records = [opened.root / "ci" / "results", *sorted(opened.root.glob("ci/laws/*.json"))]
    overview = Overview(read_runs(results or records), opened)
    write_site(overview, out)
    tell(f"{headline(overview)}\nOpen {(out / 'index.html').absolute().as_uri()}")


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="A results file, or a folder with the shards of one run.")],
    new: Annotated[Path, Argument(metavar="NEW", help="Another.")],
    corpus: options.CorpusFolder = None,
) -> None:
    """Show which outcomes changed between two runs. Exits 1 if any did.

    \b
    torchrepro diff ci/results/transformers4.json ci/results/latest.json
    """
    from torchrepro.report.differences import describe_differences
    from torchrepro.results.differences import compare
    from torchrepro.results.files import read_whole_run, results_files

    differences = compare(read_whole_run(old), read_whole_run(new), options.open_corpus(corpus))
    # bisect takes its versions from a file, and any shard has them.
    lines = describe_differences(differences, results_files(old)[0], results_files(new)[0], corpus)
    print(printable("\n".join(lines)))
    raise typer.Exit(differences.exit_code)
