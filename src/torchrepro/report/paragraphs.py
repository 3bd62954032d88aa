"""Wrap prose for the terminal."""

import textwrap

from rich.console import Console

from torchrepro.system.console import one_line, printable


def print_paragraph(console: Console, text: str, indent: str = "") -> None:
    width, words = min(console.width, 100) - 2, printable(one_line(text))
    lines = textwrap.wrap(words, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    console.print(textwrap.indent("\n".join(lines), indent))
