"""Walk one file: what binds each name, and the nodes that may be uses of a library."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from torchrepro.upgrade.index.classes import Function, last_name
from torchrepro.upgrade.project.sources import Source

_ASKS_FOR_VERSION = re.compile(r"(?i:version)|hasattr|TYPE_CHECKING|signature|_(GREATER|LESS|GE|LT)_")
_FEW_STATEMENTS = 3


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
        self._annotations_run = True
        self._block(source.tree.body, self.scope, ())

    def _block(self, body: list[ast.stmt], scope: Scope, caught: tuple[type, ...]) -> None:
        """`caught` are the types of node that may fail here without harm."""
        for statement in body:
            self._visit(statement, scope, caught, body[-1].end_lineno or 0)

    def _visit(self, node: ast.AST, scope: Scope, caught: tuple[type, ...], end: int) -> None:
        if not isinstance(node, caught) and isinstance(node, _CANDIDATES):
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
                self._function(node, scope, caught, end)
            case ast.ClassDef():
                self._each([*node.decorator_list, *node.bases, *node.keywords], scope, caught, end)
                self.classes[node] = Scope(self, node, scope)
                self._block(node.body, self.classes[node], caught)
                self._bind(node.name, Binding("class", node, scope, node.end_lineno or 0, end))
            case ast.Assign() | ast.AnnAssign():
                self._assignment(node, scope, caught, end)
            case ast.Try():
                self._try(node, scope, caught, end)
            case ast.With():  # Its body always runs.
                self._each([*node.items, *node.body], scope, caught, end)
            case _:
                self._note(node, scope, end)
                if isinstance(node, ast.If | ast.IfExp | ast.BoolOp) and self._asks_for_version(node):
                    caught = (ast.AST,)
                for _, value in ast.iter_fields(node):
                    if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                        self._block(value, scope, caught)
                    else:
                        self._each(value if isinstance(value, list) else [value], scope, caught, end)

    def _each(self, nodes: Iterable[object], scope: Scope, caught: tuple[type, ...], end: int) -> None:
        for node in nodes:
            if isinstance(node, ast.AST) and not isinstance(node, ast.expr_context):
                self._visit(node, scope, caught, end)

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
        elif isinstance(node, ast.Global):
            for name in node.names:
                self._bind(name, Binding("unknown", node, self.scope, 0, 0))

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

    def _function(self, node: Function | ast.Lambda, scope: Scope, caught: tuple[type, ...], end: int) -> None:
        inner, given = Scope(self, node, scope), node.args
        arguments = [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, [given.vararg, given.kwarg])]
        decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
        annotations = [*(each.annotation for each in arguments), getattr(node, "returns", None)] * self._annotations_run
        self._each([*decorators, *given.defaults, *given.kw_defaults, *annotations], scope, caught, end)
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
            self._visit(node.body, inner, caught, end)
        else:
            self.words.add(node.name)
            self._bind(node.name, Binding("unknown", node, scope, node.lineno, end))
            self._block(node.body, inner, caught if ast.AST in caught else ())

    def _assignment(self, node: ast.Assign | ast.AnnAssign, scope: Scope, caught: tuple[type, ...], end: int) -> None:
        self._each([node.value], scope, caught, end)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            value = node.value or node
            binding = Binding("value", value, scope, node.end_lineno or 0, end)
            if isinstance(node, ast.AnnAssign) and not isinstance(value, ast.Dict):
                binding = binding._replace(kind="annotation", node=node.annotation)
            if isinstance(target, ast.Name):
                self.words.add(target.id)
                self._bind(target.id, binding)
            elif isinstance(target, ast.Attribute):
                self._set_attribute(target, binding)
                self._visit(target.value, scope, caught, end)
            else:
                self._visit(target, scope, caught, end)

    def _try(self, node: ast.Try, scope: Scope, caught: tuple[type, ...], end: int) -> None:
        handlers = [each for each in node.handlers if not isinstance(each.body[-1], ast.Raise)]
        names = {
            name
            for each in handlers
            for name in re.findall(r"\w+", ast.unparse(each.type) if each.type else "Exception")
        }
        catches_all = bool(names & {"Exception", "BaseException"})
        more: tuple[type, ...] = ()
        if catches_all or names & {"ImportError", "ModuleNotFoundError"}:
            more = (ast.Import, ast.ImportFrom)
        # Around a whole program, `except Exception` reports a failure, and is no way round it.
        if names & {"AttributeError", "TypeError"} or (catches_all and len(node.body) <= _FEW_STATEMENTS):
            more = (ast.AST,)
        self._block(node.body, scope, (*caught, *more))
        for handler in node.handlers:
            self._block(handler.body, scope, (*caught, *more))
        self._block(node.orelse, scope, caught)
        self._block(node.finalbody, scope, caught)

    def _asks_for_version(self, node: ast.If | ast.IfExp | ast.BoolOp) -> bool:
        test = node.values[0] if isinstance(node, ast.BoolOp) else node.test
        return bool(_ASKS_FOR_VERSION.search("\n".join(self.source.lines[test.lineno - 1 : test.end_lineno])))


_CANDIDATES = (ast.Import, ast.ImportFrom, ast.Attribute, ast.Call, ast.ClassDef, ast.Name)
