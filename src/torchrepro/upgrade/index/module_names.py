"""Where the names that a module has as it runs are not those that griffe reads."""

import ast
import re
from collections.abc import Iterator

from torchrepro.upgrade.index.facts import Fact, ModuleFacts

_UNCLEAR = Fact("attribute", flags=("open",))


def lines_not_run(tree: ast.Module, *, is_lazy: bool) -> set[int]:
    """On import. A lazy package offers what it imports for type checkers. griffe would take in the `else` too."""
    tests = ("__name__ == '__main__'", *(() if is_lazy else ("TYPE_CHECKING", "typing.TYPE_CHECKING")))
    guards = (each for each in tree.body if isinstance(each, ast.If) and ast.unparse(each.test) in tests)
    return {line for each in guards for line in range(each.lineno, (each.body[-1].end_lineno or 0) + 1)}


def strings_in(tree: ast.Module) -> set[str]:
    return {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def as_it_runs(facts: ModuleFacts, tree: ast.Module, code: str, *, is_lazy: bool) -> ModuleFacts:
    facts, not_run = dict(facts), lines_not_run(tree, is_lazy=is_lazy)
    for name in (name for name in _bound_or_deleted(tree) if name.lineno not in not_run):
        if isinstance(name.ctx, ast.Del):
            facts.pop(name.id, None)
        else:
            facts.setdefault(name.id, _UNCLEAR)  # Such as the target of a loop, or a part of a tuple.
    if re.search(r"(?m)^(    )?globals\(\)(\[|\.update)", code) and not is_lazy:
        facts[""] = Fact("module", flags=("open",))
    if is_lazy or "__getattr__" in facts or "sys.modules[" in code:
        # Whatever makes names as it runs has to spell them in strings.
        spelt = {text.removeprefix(".") for text in strings_in(tree)}
        facts = {key: fact for key, fact in facts.items() if not is_lazy or not key or key in spelt}
        facts = {text: _UNCLEAR for text in spelt if text.isidentifier()} | facts
    # The name of a member that starts with two underscores is mangled.
    return {key: fact for key, fact in facts.items() if not re.search(r"\.__\w*[^\W_](\(\))?$", key)}


def _bound_or_deleted(node: ast.AST) -> Iterator[ast.Name]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            yield child
        elif not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.comprehension):
            yield from _bound_or_deleted(child)
