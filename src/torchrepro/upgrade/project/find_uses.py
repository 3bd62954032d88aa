"""List each line of a project that uses a library, and how."""

import ast
from collections.abc import Iterator, Sequence

from torchrepro.upgrade.api import SUPER, Reference
from torchrepro.upgrade.index.classes import Function, last_name
from torchrepro.upgrade.project.names import Names
from torchrepro.upgrade.project.scopes import File, Scope
from torchrepro.upgrade.signatures import Call, Signature
from torchrepro.upgrade.uses import Use

Found = Iterator[tuple[int, Use]]
"""Each with its line."""


class UseFinder:
    def __init__(self, files: Sequence[File]) -> None:
        self.names = Names(files)
        self._read = {name for file in files for name in file.read}
        classes = [scope for file in files for scope in file.classes.values()]
        derived = (scope for scope in classes if self.names.reaches_library(self.names.of_class(scope)))
        self._defined = {name for scope in derived for name in scope.bindings}
        self._set = {name for file in files for name in file.set_from_outside}

    def uses(self, file: File) -> Found:
        for node, scope in file.candidates:
            match node:
                case ast.Import() | ast.ImportFrom():
                    for alias in node.names:
                        if isinstance(reference := self.names.imported(node, alias, file), tuple):
                            # A name that comes by way of the project's own module is reported there.
                            is_direct = (getattr(node, "module", None) or alias.name) == reference[0]
                            yield from [(alias.lineno, Use("import", reference))] * is_direct
                case ast.Attribute(ctx=ast.Load()):
                    yield from self._attribute(node, scope)
                case ast.Name(ctx=ast.Load()) if file.stars and not self.names.bindings(node.id, scope, node.lineno):
                    reference = self._in_library(node, scope)
                    yield from [(node.lineno, Use("name", reference))] if reference else ()
                case ast.Call():
                    yield from self._call(node, scope)
                case ast.ClassDef():
                    yield from self._overrides(node, file.classes[node])

    def _in_library(self, node: ast.AST, scope: Scope) -> Reference | None:
        reference = self.names.reference(node, scope)
        return reference if reference and self.names.reaches_library(reference) else None

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Found:
        owner = self._in_library(node.value, scope)
        if owner is None or self.names.reference(node, scope) != (*owner, node.attr):
            return
        # An object of a library's class may be one of a subclass, or may have been given more attributes.
        is_object = not all(step.isidentifier() for step in owner[1:])
        may_be_own = node.attr in self._set or (is_object and node.attr in self._defined)
        if owner[-1] == SUPER or not may_be_own:
            yield node.end_lineno or node.lineno, Use("name", (*owner, node.attr))

    def _call(self, node: ast.Call, scope: Scope) -> Found:
        is_partial = last_name(node) == "partial" and bool(node.args)
        if (called := self._in_library(node.args[0] if is_partial else node.func, scope)) is None:
            return
        keywords = [(each.lineno, each.arg) for each in node.keywords if each.arg]
        unpacked = [pair for each in node.keywords if not each.arg for pair in self._keys(each.value, scope)]
        yield from ((line, Use("keyword", called, name)) for line, name in keywords + unpacked)
        plain = sum(not isinstance(each, ast.Starred) for each in node.args)
        unpacks = plain < len(node.args) or len(keywords) < len(node.keywords)
        call = Call(plain - is_partial, tuple(name for _, name in keywords), unpacks or is_partial)
        yield node.lineno, Use("arguments", called, call=call)

    def _keys(self, node: ast.AST, scope: Scope) -> list[tuple[int, str]]:
        """Of a dictionary that is written out, here or where its name is bound, and those that are set afterwards."""
        if isinstance(node, ast.Name):
            bindings = self.names.bindings(node.id, scope, node.lineno)
            if node.id in scope.file.changed_in_place or len(bindings) != 1 or bindings[0].kind != "value":
                return []
            own = (key for key, where in scope.file.keys_set if where is scope and ast.unparse(key.value) == node.id)
            since = (key.slice for key in own if bindings[0].line <= key.lineno <= node.lineno)
            later = [(key.lineno, str(key.value)) for key in since if isinstance(key, ast.Constant)]
            return later + ([] if isinstance(bindings[0].node, ast.Name) else self._keys(bindings[0].node, scope))
        if isinstance(node, ast.Dict):
            return [(key.lineno, str(key.value)) for key in node.keys if isinstance(key, ast.Constant)]
        is_dict = isinstance(node, ast.Call) and ast.unparse(node.func) == "dict"
        return [(each.lineno, each.arg) for each in getattr(node, "keywords", ()) if is_dict and each.arg]

    def _overrides(self, node: ast.ClassDef, scope: Scope) -> Found:
        cls = self.names.of_class(scope)
        methods = [each for each in node.body if isinstance(each, Function) and not each.name.startswith("__")]
        for method in methods if self.names.reaches_library(cls) else ():
            # Any other decorator may change the signature.
            if set(map(last_name, method.decorator_list)) <= {"override", "no_grad", "rank_zero_only", "wraps"}:
                use = Use("override", (*cls, SUPER, method.name), override=_signature(method))
                yield method.lineno, use._replace(called_directly=method.name in self._read)


def _signature(method: Function) -> Signature:
    given = method.args
    positional = [each.arg for each in (*given.posonlyargs, *given.args)]
    required = len(positional) - len(given.defaults)
    parameters = [name + "=" * (at >= required) for at, name in enumerate(positional)][1:]
    parameters += [f"*{given.vararg.arg}"] if given.vararg else ["*"] * bool(given.kwonlyargs)
    parameters += [
        each.arg + "=" * bool(value) for each, value in zip(given.kwonlyargs, given.kw_defaults, strict=True)
    ]
    parameters += [f"**{given.kwarg.arg}"] if given.kwarg else []
    return Signature(tuple(parameters))
