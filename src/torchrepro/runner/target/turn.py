"""Let a script do the imports at its top while another run is under way, and the rest only in its turn."""

from __future__ import annotations

import ast
import os
import time
from itertools import takewhile

from . import protocol


def waiting_after_imports(request: protocol.Message) -> ast.Module:
    """The script with one more statement. Its own keep their order and their line numbers."""
    tree: ast.Module = ast.parse(request["text"], request["script"])
    allowed = {"__future__", *request["out_of_turn"]}

    def is_allowed(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Import):
            return all(each.name.partition(".")[0] in allowed for each in statement.names)
        return isinstance(statement, ast.ImportFrom) and (statement.module or "").partition(".")[0] in allowed

    first = int(ast.get_docstring(tree) is not None)
    place = first + len(list(takewhile(is_allowed, tree.body[first:])))
    tree.body[place:place] = ast.parse(f"__import__('sys').modules[{__name__!r}].wait({request['turn']!r})").body
    return tree


def wait(turn: str) -> None:
    while not os.path.exists(turn):
        time.sleep(0.01)
