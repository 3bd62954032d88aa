"""Walk one file: what binds each name, and the nodes that may be uses of a library."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeGuard

from torchrepro.upgrade.index.classes import Function, last_name
from torchrepro.upgrade.project.guards import asks_for_version, catches, suppressed_by
from torchrepro.upgrade.project.sources import Source


class Binding(NamedTuple):
    kind: Literal["import", "value", "annotation", "class", "self", "cls", "unknown"]
    node: ast.AST
    scope: "Scope"
    """Where its node is evaluated."""
    line: int
    holds_until: int
    """The last line of its block. After that, it may or may not have been run."""
    alias: ast.alias | None = None


@dataclass(eq=False)
class Scope:
    file: "File"
    node: ast.AST
    parent: "Scope | None" = None
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    attributes: dict[str, list[Binding]] = field(default_factory=dict)
    """For a class, what its methods set on self."""

    @property
    def method_of(self) -> "Scope | None":
        """The nearest class around a function."""
        return self.parent and (self.parent if isinstance(self.parent.node, ast.ClassDef) else self.parent.method_of)


class File:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.scope = Scope(self, source.tree)
        self.stars: list[ast.ImportFrom] = []
        self.classes: dict[ast.AST, Scope] = {}
        self.candidates: list[tuple[ast.AST, Scope]] = []
        """Outside any test of a version, and any `try` that would catch their failure."""
        self.words: set[str] = set()
        """Every identifier, and each string that could be one."""
        self.imported: set[str] = set()
        self.set_from_outside: set[str] = set()
        """Attributes that it sets on anything but self."""
        self.read: set[str] = set()
        """Attributes that it reads from anything but super()."""
        self.changed_in_place: set[str] = set()
        """Names of dictionaries that may lose a key."""
        self.keys_set: list[tuple[ast.Subscript, Scope]] = []
        """Such as `options["gpus"] = 1`, outside any guard."""
        self._annotations_run = True
        self._answers: set[str] = set()
        self._block(source.tree.body, self.scope, False)

    def _block(self, body: list[ast.stmt], scope: Scope, guarded: bool) -> None:
        for statement in body:
            self._visit(statement, scope, guarded, body[-1].end_lineno or 0)
            if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return | ast.Continue):
                guarded = guarded or asks_for_version(statement.test, self._answers)

    def _visit(self, node: ast.AST, scope: Scope, guarded: bool, end: int) -> None:
        if not guarded and isinstance(node, _CANDIDATES):
            self.candidates.append((node, scope))
        match node:
            case ast.Name():
                self.words.add(node.id)
                if not isinstance(node.ctx, ast.Load):
                    self._bind(node.id, Binding("unknown", node, scope, node.lineno, end))
            case ast.Constant():
                self.words.update([node.value] if isinstance(node.value, str) and len(node.value) < 60 else ())
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope, end)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self._function(node, scope, guarded, end)
            case ast.ClassDef():
                self._each([*node.decorator_list, *node.bases, *node.keywords], scope, guarded, end)
                self.classes[node] = Scope(self, node, scope)
                self._block(node.body, self.classes[node], guarded)
                self._bind(node.name, Binding("class", node, scope, node.end_lineno or 0, end))
            case ast.Assign() | ast.AnnAssign():
                self._assignment(node, scope, guarded, end)
            case ast.Try() | ast.TryStar():
                self._try(node, scope, guarded)
            case ast.NamedExpr():
                self._visit(node.value, scope, guarded, end)
                self._bind(node.target.id, Binding("value", node.value, scope, node.end_lineno or 0, end))
            case ast.With():  # Its body always runs.
                self._each([*node.items, *node.body], scope, guarded or catches(suppressed_by(node), node.body), end)
            case _:
                self._note(node, scope, end)
                if isinstance(node, ast.If | ast.IfExp | ast.BoolOp):
                    test = node.values[0] if isinstance(node, ast.BoolOp) else node.test
                    guarded = guarded or asks_for_version(test, self._answers)
                for _, value in ast.iter_fields(node):
                    if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                        self._block(value, scope, guarded)
                    else:
                        self._each(value if isinstance(value, list) else [value], scope, guarded, end)

    def _each(self, nodes: Iterable[object], scope: Scope, guarded: bool, end: int) -> None:
        for node in nodes:
            if isinstance(node, ast.AST) and not isinstance(node, ast.expr_context):
                self._visit(node, scope, guarded, end)

    def _bind(self, name: str, binding: Binding, scope: Scope | None = None) -> None:
        (scope or binding.scope).bindings.setdefault(name, []).append(binding)

    def _note(self, node: ast.AST, scope: Scope, end: int) -> None:
        if isinstance(node, ast.Attribute):
            self.words.add(node.attr)
            if isinstance(node.ctx, ast.Store):
                self._set_attribute(node, Binding("unknown", node, scope, node.lineno, end))
            elif last_name(node.value) != "super":
                self.read.add(node.attr)
            if node.attr in ("pop", "clear"):
                self.changed_in_place.add(last_name(node.value))
        elif isinstance(node, ast.keyword) and node.arg:
            self.words.add(node.arg)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Del):
            self.changed_in_place.add(last_name(node.value))
        elif isinstance(node, ast.Call) and last_name(node) == "setattr" and node.args[1:]:
            self.set_from_outside.add(str(getattr(node.args[1], "value", "")))
        elif isinstance(node, ast.Call) and last_name(node) not in ("print", "info", "debug", "len", "dict"):
            self.changed_in_place.update(each.id for each in node.args if isinstance(each, ast.Name))
        elif isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            self._bind(node.name, Binding("unknown", node, scope, node.lineno, end))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outer = self.scope if isinstance(node, ast.Global) else scope.parent or scope
            for name in node.names:  # It may change at any time.
                self._bind(name, Binding("unknown", node, outer, 0, 0))

    def _set_attribute(self, target: ast.Attribute, binding: Binding) -> None:
        if isinstance(target.value, ast.Name) and target.value.id == "self" and (cls := binding.scope.method_of):
            cls.attributes.setdefault(target.attr, []).append(binding)
        else:
            self.set_from_outside.add(target.attr)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope, end: int) -> None:
        module = node.module or "" if isinstance(node, ast.ImportFrom) else None
        for alias in node.names:
            self.words.update(alias.name.split("."))
            self.imported.update([] if getattr(node, "level", 0) else [(module or alias.name).partition(".")[0]])
            if module == "__future__" and alias.name == "annotations":
                self._annotations_run = False
            if isinstance(node, ast.ImportFrom) and alias.name == "*":
                self.stars.append(node)
            name = alias.asname or alias.name.partition(".")[0]
            self._bind(name, Binding("import", node, scope, node.lineno, end, alias))

    def _function(self, node: Function | ast.Lambda, scope: Scope, guarded: bool, end: int) -> None:
        inner, given = Scope(self, node, scope), node.args
        arguments = [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, [given.vararg, given.kwarg])]
        decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
        annotations = [*(each.annotation for each in arguments), getattr(node, "returns", None)] * self._annotations_run
        self._each([*decorators, *given.defaults, *given.kw_defaults, *annotations], scope, guarded, end)
        names = set(map(last_name, decorators))
        is_method = isinstance(scope.node, ast.ClassDef) and "staticmethod" not in names
        for each in arguments:
            binding = Binding("unknown", each, scope, 0, node.end_lineno or 0)
            if is_method and each is arguments[0] and each is not given.vararg:
                binding = binding._replace(kind="cls" if "classmethod" in names else "self", node=scope.node)
            elif each.annotation and each not in (given.vararg, given.kwarg):
                binding = binding._replace(kind="annotation", node=each.annotation)
            self._bind(each.arg, binding, inner)
        if isinstance(node, ast.Lambda):
            self._visit(node.body, inner, guarded, end)
        else:
            self.words.add(node.name)
            self._bind(node.name, Binding("unknown", node, scope, node.lineno, end))
            self._block(node.body, inner, guarded)

    def _assignment(self, node: ast.Assign | ast.AnnAssign, scope: Scope, guarded: bool, end: int) -> None:
        self._each([node.value], scope, guarded, end)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            value = node.value or node
            binding = Binding("value", value, scope, node.end_lineno or 0, end)
            if isinstance(node, ast.AnnAssign) and not isinstance(value, ast.Dict):
                binding = binding._replace(kind="annotation", node=node.annotation)
            if isinstance(target, ast.Name):
                self.words.add(target.id)
                self._bind(target.id, binding)
                if _is_a_test(value) and asks_for_version(value, self._answers):
                    self._answers.add(target.id)
            elif isinstance(target, ast.Attribute):
                self._set_attribute(target, binding)
                self._visit(target.value, scope, guarded, end)
            else:
                self.keys_set += [(target, scope)] if isinstance(target, ast.Subscript) and not guarded else []
                self._visit(target, scope, guarded, end)

    def _try(self, node: ast.Try | ast.TryStar, scope: Scope, guarded: bool) -> None:
        errors = (each.type for each in node.handlers if not isinstance(each.body[-1], ast.Raise))
        is_caught = guarded or catches(errors, node.body)
        for body in (node.body, *(handler.body for handler in node.handlers), node.orelse):
            self._block(body, scope, is_caught)
        self._block(node.finalbody, scope, guarded)


def _is_a_test(node: ast.AST) -> TypeGuard[ast.expr]:
    is_call = isinstance(node, ast.Call) and last_name(node) in ("hasattr", "parse", "Version")
    return is_call or isinstance(node, ast.Compare)


_CANDIDATES = (ast.Import, ast.ImportFrom, ast.Attribute, ast.Call, ast.ClassDef, ast.Name)
