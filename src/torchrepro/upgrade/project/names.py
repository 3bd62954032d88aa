"""Say what an expression of the project stands for, where that is sure and lies in a library."""

import ast
import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from keyword import iskeyword
from pathlib import Path

from torchrepro.corpus.libraries import INDEXED
from torchrepro.upgrade.api import CALLED, INSTANCE, SUPER, Reference
from torchrepro.upgrade.index.classes import Function, last_name
from torchrepro.upgrade.index.facts import Fact, ModuleFacts
from torchrepro.upgrade.index.history import history_of
from torchrepro.upgrade.index.reader import read_module
from torchrepro.upgrade.project.scopes import Binding, File, Scope

Meaning = Reference | File | None
_LONGEST = 12


class Names(Mapping[str, ModuleFacts]):
    """As a mapping, it has each class of the project as a module of its own, in the form of the index."""

    def __init__(self, files: Iterable[File]) -> None:
        self._files = {Path(os.path.abspath(file.source.path)): file for file in files}
        scopes = (scope for file in self._files.values() for scope in file.classes.values())
        self._classes = {f"class{number}": scope for number, scope in enumerate(scopes)}
        self._modules = {scope: name for name, scope in self._classes.items()}
        self._own_names = {part.removesuffix(".py") for path in self._files for part in path.parts}
        self._facts: dict[str, ModuleFacts] = {}
        self._meanings: dict[object, Meaning] = {}

    def __getitem__(self, module: str) -> ModuleFacts:
        scope = self._classes[module]
        if module not in self._facts and isinstance(scope.node, ast.ClassDef):
            facts = self._facts[module] = read_module(module, _outline(scope.node)).facts
            for name in scope.attributes:
                facts.setdefault(f"{scope.node.name}.{name}", Fact("attribute", flags=("instance",)))
            bases = tuple(self._base(base, scope.parent or scope) for base in scope.node.bases)
            facts[scope.node.name] = facts[scope.node.name]._replace(refs=bases)
        return self._facts[module]

    def __contains__(self, module: object) -> bool:
        return module in self._classes

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)

    def of_class(self, scope: Scope) -> Reference:
        return (self._modules[scope], getattr(scope.node, "name", ""))

    def class_at(self, reference: Reference) -> Scope | None:
        return self._classes.get(reference[0])

    def reaches_library(self, reference: Reference, seen: tuple[Scope, ...] = ()) -> bool:
        """It is in a library, or in a class that derives from one."""
        scope = self.class_at(reference)
        if scope is None or scope in seen:
            return scope is None
        bases = (self.reference(base, scope.parent or scope) for base in getattr(scope.node, "bases", ()))
        return any(base and self.reaches_library(base, (*seen, scope)) for base in bases)

    def reference(self, node: ast.AST, scope: Scope) -> Reference | None:
        meaning = self._meaning(node, scope)
        return meaning if isinstance(meaning, tuple) and len(meaning) <= _LONGEST else None

    def imported(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, file: File) -> Meaning:
        """All that the statement names, which for `import a.b` is more than it binds."""
        if isinstance(node, ast.Import):
            return self._module(alias.name, 0, file)
        module = self._module(node.module or "", node.level, file)
        if isinstance(module, tuple):
            return module if alias.name == "*" else (*module, alias.name)
        inside = self._module(f"{node.module or ''}.{alias.name}".lstrip("."), node.level, file)
        return inside or (module and self._look_up(alias.name, module.scope, None))

    def bindings(self, name: str, scope: Scope, line: int | None) -> list[Binding]:
        """Those that may hold at a line of the scope, or at any time for None."""
        found = scope.bindings.get(name, [])
        earlier = [each for each in found if line is not None and each.line <= line and not _is_inside(each, line)]
        is_shared = any(isinstance(each.node, ast.Global | ast.Nonlocal) for each in found)
        if earlier and line is not None and line <= earlier[-1].holds_until and not is_shared:
            return earlier[-1:]
        outer = scope.parent
        while outer and isinstance(outer.node, ast.ClassDef):
            outer = outer.parent
        return found or (self.bindings(name, outer, None) if outer else [])

    def _meaning(self, node: ast.AST, scope: Scope) -> Meaning:
        if node not in self._meanings:
            self._meanings[node] = None  # What a cycle gets.
            self._meanings[node] = self._work_out(node, scope)
        return self._meanings[node]

    def _work_out(self, node: ast.AST, scope: Scope) -> Meaning:
        if isinstance(node, ast.Name):
            return self._look_up(node.id, scope, node.lineno)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "super":
            cls = scope.method_of
            is_own = cls and (not node.args or last_name(node.args[0]) == getattr(cls.node, "name", ""))
            return (*self.of_class(cls), SUPER) if cls and is_own else None
        if isinstance(node, ast.Call):
            called = self.reference(node.func, scope)
            return called and (*called, CALLED)
        if not isinstance(node, ast.Attribute):
            return None
        owner = self._meaning(node.value, scope)
        if isinstance(owner, File):
            return self._look_up(node.attr, owner.scope, None) or self._module(node.attr, 1, owner)
        cls = self.class_at(owner) if owner and owner[2:] in ((INSTANCE,), (CALLED,)) else None
        if cls and node.attr in cls.attributes:
            return self._agreed(cls.attributes[node.attr])
        return owner and (*owner, node.attr)

    def _look_up(self, name: str, scope: Scope, line: int | None) -> Meaning:
        if bindings := self.bindings(name, scope, line):
            return self._agreed(bindings)
        for star in reversed(scope.file.stars):
            module = self._module(star.module or "", star.level, scope.file)
            if isinstance(module, File) and name not in module.scope.bindings:
                continue
            if isinstance(module, tuple) and name not in history_of(INDEXED[module[0].partition(".")[0]]).spans(
                module[0]
            ):
                continue
            return self._look_up(name, module.scope, None) if isinstance(module, File) else module and (*module, name)
        return None

    def _agreed(self, bindings: list[Binding]) -> Meaning:
        meanings = {self._bound(each) for each in bindings if not _is_none(each)}
        return meanings.pop() if len(meanings) == 1 else None

    def _bound(self, binding: Binding) -> Meaning:
        node, scope, alias = binding.node, binding.scope, binding.alias
        if isinstance(node, ast.Import | ast.ImportFrom) and alias:
            if alias not in self._meanings:
                self._meanings[alias] = None
                whole = alias.asname or isinstance(node, ast.ImportFrom)
                top = alias if whole else ast.alias(alias.name.partition(".")[0])
                self._meanings[alias] = self.imported(node, top, scope.file)
            return self._meanings[alias]
        if binding.kind in ("class", "self", "cls"):
            return (*self.of_class(scope.file.classes[node]), *[INSTANCE] * (binding.kind == "self"))
        if binding.kind == "annotation":
            cls = self.reference(_without_none(node), scope)
            return cls and (*cls, INSTANCE)
        return self._meaning(node, scope) if binding.kind == "value" else None

    def _base(self, base: ast.expr, scope: Scope) -> str:
        reference = self.reference(base, scope)
        is_plain = last_name(base.value if isinstance(base, ast.Subscript) else base) in ("object", "ABC", "Generic")
        return "object" if is_plain else ".".join(reference or "?")

    def _module(self, name: str, level: int, file: File) -> Meaning:
        if (key := (name, level, file)) not in self._meanings:
            self._meanings[key] = self._find_module(name, level, file)
        return self._meanings[key]

    def _find_module(self, name: str, level: int, file: File) -> Meaning:
        path, top = Path(os.path.abspath(file.source.path)), name.partition(".")[0]
        if not level and top in INDEXED and not _is_shadowed(top, path.parent):
            return (name,)
        if not level and top not in self._own_names:
            return None
        for root in path.parents[level - 1 : level] if level else _roots(path.parent):
            stem = root.joinpath(*name.split("."))
            if found := self._files.get(stem / "__init__.py") or self._files.get(stem.parent / f"{stem.name}.py"):
                return found
        return None


def _outline(node: ast.ClassDef) -> str:
    """Its code without the bodies that say nothing about a signature, which take most of the time to read."""
    outline = copy.copy(node)
    outline.body = list(map(copy.copy, node.body))
    for method in outline.body:
        if isinstance(method, Function) and not method.args.kwarg:
            method.body = [ast.Pass()]
    return ast.unparse(outline)


@cache
def _roots(folder: Path) -> list[Path]:
    """Where an import may start, for a file in this folder."""
    return [root for each in (folder, *folder.parents) for root in (each, each / "src")]


@cache
def _is_shadowed(name: str, folder: Path) -> bool:
    """Many projects have a `datasets` of their own, and some carry a changed copy of a library."""
    roots = (root for root in _roots(folder) if not os.path.exists(root / "__init__.py"))
    own = (root for root in roots if root.name not in ("site-packages", "dist-packages"))
    return any(os.path.exists(root / each) for root in own for each in (f"{name}.py", f"{name}/__init__.py"))


def _is_inside(binding: Binding, line: int) -> bool:
    """As the second x in `x = f(x)`, or in `class x(x)`."""
    return binding.kind in ("value", "class") and getattr(binding.node, "lineno", 0) <= line <= binding.line


def _is_none(binding: Binding) -> bool:
    return binding.kind == "value" and isinstance(binding.node, ast.Constant) and binding.node.value is None


def _without_none(annotation: ast.AST) -> ast.AST:
    if isinstance(annotation, ast.Subscript) and last_name(annotation.value) == "Optional":
        return _without_none(annotation.slice)
    if isinstance(annotation, ast.BinOp) and ast.unparse(annotation.right) == "None":
        return _without_none(annotation.left)
    text = annotation.value if isinstance(annotation, ast.Constant) else None
    if isinstance(text, str) and all(part.isidentifier() and not iskeyword(part) for part in text.split(".")):
        return ast.increment_lineno(ast.parse(text, mode="eval").body, getattr(annotation, "lineno", 1) - 1)
    return annotation
