"""Code that allows for a missing name: a test of a version, or a handler of the error."""

import ast
import re
from collections.abc import Collection, Iterable

from torchrepro.corpus.libraries import INDEXED
from torchrepro.upgrade.index.classes import last_name

_LIBRARY = "|".join([*INDEXED, "pl", "hf"])
_OF_A_VERSION = re.compile(
    rf"__version__|TYPE_CHECKING|\w*_(GREATER|LESS|GE|LT)_\w*|(?i:\w*({_LIBRARY})_(version|greater|less)\w*)|(?i:_*version)"
)
_ASKING = ("hasattr", "getattr", "dir", "signature", "Version", "compare_versions")
_FEW_STATEMENTS = 3


def asks_for_version(test: ast.expr, answers: Collection[str]) -> bool:
    """`answers` are the names to which the file has given the result of such a test."""
    if isinstance(test, ast.UnaryOp) and last_name(test.operand) == "TYPE_CHECKING":
        return False
    for node in ast.walk(test):
        name = last_name(node) if isinstance(node, ast.Name | ast.Attribute | ast.Call) else ""
        if name in answers or _OF_A_VERSION.fullmatch(name) or (isinstance(node, ast.Call) and name in _ASKING):
            return True
    return False


def catches(errors: Iterable[ast.expr | None], body: list[ast.stmt]) -> bool:
    """Whether handlers of these errors are a way round a missing name in the body."""
    names = {name for each in errors for name in re.findall(r"\w+", ast.unparse(each) if each else "Exception")}
    catches_all = bool(names & {"Exception", "BaseException"})
    imports = any(isinstance(each, ast.Import | ast.ImportFrom) for each in body)
    if imports and (catches_all or names & {"ImportError", "ModuleNotFoundError"}):
        return True
    # Around a whole program, `except Exception` reports a failure, and is no way round it.
    return bool(names & {"AttributeError", "TypeError"}) or (catches_all and len(body) <= _FEW_STATEMENTS)


def suppressed_by(node: ast.With) -> list[ast.expr]:
    calls = (item.context_expr for item in node.items if last_name(item.context_expr) in ("suppress", "raises"))
    return [error for call in calls for error in getattr(call, "args", ())]
