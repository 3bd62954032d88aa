"""Read the facts of one module. griffe finds its names, and the syntax tree adds what only the bodies show."""

import ast
import logging
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import griffe

from torchrepro.upgrade.index.classes import (
    class_flags,
    facts_from_methods,
    function_flags,
    last_name,
    popped_keywords,
    renamed_keywords,
)
from torchrepro.upgrade.index.deprecations import replacements
from torchrepro.upgrade.index.facts import Fact, Flag, ModuleFacts
from torchrepro.upgrade.index.module_names import as_it_runs, lines_not_run, strings_in

logging.getLogger("griffe").setLevel(logging.CRITICAL)  # It reports each annotation that it cannot read.
_Member = griffe.Object | griffe.Alias


@dataclass
class ModuleSource:
    """A module as its own file shows it."""

    facts: ModuleFacts
    stars: list[str] = field(default_factory=list)
    """The modules from which it imports *."""
    exports: list[str] | None = None
    is_lazy: bool = False
    exports_its_folder: bool = False
    """As the lazy packages of transformers do, which look for `__all__` in each file."""
    assigned: set[tuple[str, str]] = field(default_factory=set)
    """Such as ("trainer", "logger") for `self.trainer.logger = ...`."""
    replacements: dict[str, str] = field(default_factory=dict)
    strings: set[str] = field(default_factory=set)
    """Only of a module that touches others."""


class _Nodes(griffe.Extension):
    """Keeps each object with its node, since griffe keeps only the last of a name."""

    def __init__(self) -> None:
        self.made: list[tuple[_Member, Any]] = []

    def on_instance(self, *, node: Any, obj: griffe.Object, **_: Any) -> None:
        self.made.append((obj, node))

    def on_alias_instance(self, *, node: Any, alias: griffe.Alias, **_: Any) -> None:
        self.made.append((alias, node))


def read_module(name: str, code: str, *, is_package: bool = False, names_only: bool = False) -> ModuleSource:
    nodes = _Nodes()
    # With no extension, griffe skips the bodies of functions.
    module = _visit(name, code, is_package, [] if names_only and not is_package else [nodes])
    source = ModuleSource({"": Fact("module")}, exports_its_folder="define_import_structure(_file)" in code)
    if module.exports is not None and all(isinstance(each, str) for each in module.exports):
        source.exports = [str(each) for each in module.exports]
    tree: ast.Module | None = nodes.made[0][1] if nodes.made else None
    source.is_lazy = is_package and "_LazyModule(" in code
    for member, node in _members(module, nodes, tree, source.is_lazy):
        if isinstance(member, griffe.Alias) and member.name.endswith("/*"):
            source.stars.append(member.target_path)
        elif member.parent is module:
            source.facts[member.name] = _fact(member, None if names_only else node)
        elif not names_only and member.parent and member.parent.parent is module and member.parent.is_class:
            source.facts[f"{member.parent.name}.{member.name}"] = _fact(member, node)
        if isinstance(node, ast.ClassDef) and member.parent is module and not names_only:
            # The class comes before its members, so what they say stands.
            source.facts |= {f"{member.name}.{key}": fact for key, fact in facts_from_methods(node).items()}
    if tree is not None:
        source.facts = as_it_runs(source.facts, tree, code, is_lazy=source.is_lazy)
        source.strings = strings_in(tree) if "sys.modules" in code or "setattr(" in code else set()
    if tree is not None and not names_only:
        source.assigned = set(re.findall(r"(\w+)\.(\w+)(?:: [^=\n]+)? = ", code))
        source.replacements = replacements(tree) if re.search("(?i)deprecat|removed|renamed", code) else {}
    return source


def _visit(name: str, code: str, is_package: bool, extensions: list[_Nodes]) -> griffe.Module:
    *packages, own = name.split(".")
    parent = None
    for package in packages:
        parent = griffe.Module(package, filepath=Path(package, "__init__.py"), parent=parent)
    with warnings.catch_warnings(action="ignore"):  # Such as of a wrong escape in a string.
        path = Path(own, "__init__.py") if is_package else Path(f"{own}.py")
        return griffe.visit(own, path, code, extensions=griffe.Extensions(*extensions), parent=parent)


def _members(module: griffe.Module, nodes: _Nodes, tree: ast.Module | None, is_lazy: bool) -> list[tuple[_Member, Any]]:
    """Those that exist as the module runs. Of two with one name, the later is the one to keep."""
    if tree is None:
        return [(member, None) for member in module.members.values() if member.runtime]
    not_run = lines_not_run(tree, is_lazy=is_lazy)
    seen, members = set(), []
    for member, node in nodes.made[1:]:
        key = (id(member.parent), member.name)
        is_stand_in = isinstance(member, griffe.Alias) and ".dummy_" in member.target_path
        is_repeat = key in seen and (isinstance(node, ast.Assign | ast.AnnAssign) or _is_accessor(node))
        if not (is_stand_in or is_repeat or node.lineno in not_run):
            members.append((member, node))
            seen.add(key)
    return members


def _is_accessor(node: Any) -> bool:
    return any(last_name(each) in ("setter", "deleter") for each in getattr(node, "decorator_list", ()))


def _fact(member: _Member, node: Any) -> Fact:
    """Without a node, it says only that the name exists."""
    if isinstance(member, griffe.Alias):
        return Fact("alias", (member.target_path,))
    if isinstance(member, griffe.Class):
        bases = tuple(_path(base) or "?" for base in member.bases)
        return Fact("class", bases, flags=class_flags(node) if node else ("opaque", "open"))
    if isinstance(member, griffe.Function) and node:
        parameters = (*_parameters(member), *renamed_keywords(node), *popped_keywords(node))
        return Fact("function", _types(member.returns), parameters, function_flags(node))
    if not isinstance(member, griffe.Attribute):
        return Fact("attribute")
    if member.parent and member.parent.is_module:
        target = _path(member.value) if isinstance(member.value, griffe.ExprName | griffe.ExprAttribute) else None
        return Fact("alias", (target,)) if target and target != member.path else Fact("attribute")
    return Fact("attribute", _types(member.annotation or _type_of_argument(member)), flags=_attribute_flags(node))


def _attribute_flags(node: Any) -> tuple[Flag, ...]:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    if isinstance(target, ast.Attribute):
        return ("instance",)
    if not isinstance(node, ast.AnnAssign) or "ClassVar" in ast.unparse(node.annotation):
        return ()
    keywords = node.value.keywords if isinstance(node.value, ast.Call) else ()
    return () if any(ast.unparse(each) == "init=False" for each in keywords) else ("field",)


def _type_of_argument(attribute: griffe.Attribute) -> str | griffe.Expr | None:
    """For `self.args = args` in `__init__`."""
    init = attribute.parent.members.get("__init__") if attribute.parent else None
    name = attribute.value.name if isinstance(attribute.value, griffe.ExprName) else ""
    return init.parameters[name].annotation if isinstance(init, griffe.Function) and name in init.parameters else None


def _parameters(function: griffe.Function) -> Iterator[str]:
    kinds, starred = griffe.ParameterKind, False
    for each in function.parameters:
        if each.kind == kinds.keyword_only and not starred:
            yield "*"
        starred = starred or each.kind in (kinds.keyword_only, kinds.var_positional)
        stars = "*" * (each.kind == kinds.var_positional) + "**" * (each.kind == kinds.var_keyword)
        yield stars + each.name + "=" * (not stars and each.default is not None)


def _types(annotation: str | griffe.Expr | None) -> tuple[str, ...]:
    """The one class that an annotation names, apart from None."""
    if isinstance(annotation, griffe.ExprSubscript) and _path(annotation.left) == "typing.Optional":
        return _types(annotation.slice)
    if isinstance(annotation, griffe.ExprBinOp) and str(annotation.right) == "None":
        return _types(annotation.left)
    path = _path(annotation) if isinstance(annotation, griffe.ExprName | griffe.ExprAttribute) else None
    return (path,) if path and "." in path and not path.startswith("typing.") else ()


def _path(expression: str | griffe.Expr | None) -> str | None:
    path = expression.canonical_path if isinstance(expression, griffe.Expr) else ""
    return path if re.fullmatch(r"[\w.]+", path) else None
