"""Let a script do the imports at its top while another run is under way, and the rest only in its turn."""

from __future__ import annotations

import ast
import os
import sys
import time
from itertools import takewhile
from types import CodeType

from . import protocol


class Turn:
    def __init__(self, request: protocol.Message) -> None:
        self._request, self._supervisor = request, os.getppid()

    def wait_after_imports(self, namespace: dict[str, object]) -> None:
        """The whole script runs next, and finds that those imports are done."""
        if os.path.exists(self._request["turn"]):
            return
        imports = self._leading_imports()
        sys.meta_path.insert(0, self)
        try:
            exec(imports, dict(namespace))
        finally:
            sys.meta_path.remove(self)
        self._wait()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """As an import hook, find nothing. A library that imports `profile`, say, may get the user's module."""
        if name in self._request["own_modules"]:
            self._wait()

    def _leading_imports(self) -> CodeType:
        tree: ast.Module = ast.parse(self._request["text"], self._request["script"])
        allowed = set(self._request["out_of_turn"])

        def is_allowed(statement: ast.stmt) -> bool:
            if isinstance(statement, ast.Import):
                return all(each.name.partition(".")[0] in allowed for each in statement.names)
            return isinstance(statement, ast.ImportFrom) and (statement.module or "").partition(".")[0] in allowed

        tree.body = list(takewhile(is_allowed, tree.body[ast.get_docstring(tree) is not None :]))
        return compile(tree, self._request["script"], "exec", dont_inherit=True)

    def _wait(self) -> None:
        while not os.path.exists(self._request["turn"]):
            if os.getppid() != self._supervisor:  # Only on Linux does this process end with it.
                os._exit(1)
            time.sleep(0.01)
