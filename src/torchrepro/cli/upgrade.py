"""The command that says what an upgrade will break."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from torchrepro.cli import options
from torchrepro.errors import Exit
from torchrepro.system.console import plain_console
from torchrepro.system.outputs import HTML_COMMENT, check_outputs, signed, write_output


def upgrade(
    *,
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Scripts, notebooks or folders. Default: this folder.")
    ] = None,
    old: Annotated[str, Option(metavar="SIDE", help="An environment, a virtualenv or a file of pins.")],
    new: Annotated[str, Option(metavar="SIDE", help="The same, after the upgrade.")],
    json: options.Json = None,
    markdown: Annotated[str | None, Option(metavar="FILE", help="Write it as Markdown, or - to print.")] = None,
    annotations: Annotated[bool, Option("--annotations", help="Mark the lines in GitHub Actions.")] = False,
    corpus: options.CorpusFolder = None,
) -> None:
    """List the lines of your project that an upgrade will break, without running it. Exits 1 if any.

    \b
    torchrepro upgrade --old .venv --new latest
    torchrepro upgrade --old main:uv.lock --new uv.lock src notebooks
    """
    from torchrepro.environments.sides import read_side
    from torchrepro.report.upgrade import as_markdown, as_text, with_annotations
    from torchrepro.upgrade.scan import scan

    opened = options.open_corpus(corpus)
    check_outputs(json, markdown, inputs=[old, new, *(paths or ())])
    summary = scan(read_side("--old", old, opened), read_side("--new", new, opened), paths or [Path()], opened)
    console = plain_console(stderr="-" in (json, markdown))
    text = as_text(summary, min(console.width, 110))
    console.print("\n".join(with_annotations(summary, text)) if annotations else text)
    write_output(json, summary.to_json())
    write_output(markdown, signed(as_markdown(summary), HTML_COMMENT))
    raise typer.Exit(Exit.CHANGED if summary.breaks else Exit.AS_EXPECTED if summary.judged else Exit.COULD_NOT_RUN)
