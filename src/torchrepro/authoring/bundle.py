"""Gather from a case and the fixtures only the definitions that one function needs."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from torchrepro.authoring.statements import Import, Plain, acts, bound_by, is_local, name_of, parameters_of, source_of
from torchrepro.errors import BadInput

CASE = "the case"


@dataclass
class Bundle:
    imports: list[str] = field(default_factory=list)
    fixtures: list[str] = field(default_factory=list)
    case: list[str] = field(default_factory=list)
    preamble: list[str] = field(default_factory=list)
    """What the case does before its last import, such as setting a variable that a library reads."""


class Bundler:
    def __init__(self, case_code: str, fixtures: Mapping[str, str]) -> None:
        # A case about a failing import has it inside a function. In a script it can as well be at the top.
        inner = re.compile(r"(?m)^( +)(from fixtures\.\w+ import (?:\([^)]*\)|.*))")
        hoisted = [line for _, line in inner.findall(case_code)]
        self._sources = {**fixtures, CASE: "\n".join([*hoisted, inner.sub(r"\1pass  # Imported above.", case_code)])}
        self._trees: dict[str, list[ast.stmt]] = {}
        self._kept: dict[tuple[str, int], ast.stmt] = {}
        self._imports: dict[str, None] = {}
        self._seen: set[tuple[str, str]] = set()

    def bundle(self, function: str, *evidence: str) -> Bundle:
        """With those names of `fixtures.evidence` that it has."""
        self._need(CASE, function)
        for name in evidence:
            self._need("fixtures.evidence", name)
        self._rename_clashes()
        bundle = Bundle(list(self._imports))
        bundle.fixtures = [ast.unparse(n).replace("\n\n", "\n") for (m, _), n in self._kept.items() if m != CASE]
        statements, lines = self._statements(CASE), self._sources[CASE].split("\n")
        last_import = max((at for at, node in enumerate(statements) if isinstance(node, Import)), default=0)
        early = any((CASE, at) in self._kept for at in range(last_import))
        for at, node in enumerate(statements):
            first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            shares_a_line = node.col_offset or (at + 1 < len(statements) and statements[at + 1].col_offset)
            text = ast.unparse(node) if shares_a_line else text
            if early and isinstance(node, Import) and not is_local(node) and source_of(node) != "__future__":
                bundle.preamble.append(text)
            elif (CASE, at) in self._kept:
                before_imports = at < last_import and not self._needs_fixtures(node)
                (bundle.preamble if before_imports else bundle.case).append(text)
        return bundle

    def _needs_fixtures(self, node: ast.stmt) -> bool:
        """Directly, or through anything of the case's own that it uses."""
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} - set(bound_by(node))
        earlier = [each for each in self._statements(CASE) if each.lineno < node.lineno and used & set(bound_by(each))]
        return any(is_local(each) if isinstance(each, Import) else self._needs_fixtures(each) for each in earlier)

    def _statements(self, module: str) -> list[ast.stmt]:
        """Once a module is in use, so is everything that importing it does."""
        if module not in self._sources:
            raise BadInput(f"The case imports {module}, which is no module of fixtures/, cases/ or laws/.")
        if module not in self._trees:
            tree = ast.parse(self._sources[module])
            used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
            self._trees[module] = (tree if module == CASE else Plain().visit(tree)).body
            for position, node in enumerate(self._trees[module]):
                if not isinstance(node, Import):
                    if acts(node):
                        self._keep(module, position)
                elif is_local(node) and node.names[0].name != "*":
                    if source_of(node) in self._sources:
                        self._statements(source_of(node))
                else:
                    for alias in node.names:
                        if module == CASE or (name_of(alias) not in used and source_of(node) != "__future__"):
                            self._import(node, alias)
        return self._trees[module]

    def _keep(self, module: str, position: int) -> None:
        node = self._trees[module][position]
        for inner in ast.walk(node):
            if isinstance(inner, Import) and is_local(inner):
                raise BadInput(f"export cannot follow '{ast.unparse(inner)}' where it stands. Move it to the top.")
            if isinstance(inner, ast.Name) and inner.id not in parameters_of(node):
                self._need(module, inner.id)
        # After what it uses, which decorators and base classes rely on.
        self._kept.setdefault((module, position), node)

    def _need(self, module: str, name: str) -> None:
        if (module, name) in self._seen:
            return
        self._seen.add((module, name))
        for position, node in enumerate(self._statements(module)):
            if isinstance(node, Import):
                for alias in (each for each in node.names if name_of(each) == name):
                    self._import(node, alias)
            elif name in bound_by(node):
                self._keep(module, position)

    def _import(self, node: Import, alias: ast.alias) -> None:
        if not is_local(node):
            alone = ast.ImportFrom(node.module, [alias], 0) if isinstance(node, ast.ImportFrom) else ast.Import([alias])
            self._imports[ast.unparse(alone)] = None
        elif isinstance(node, ast.ImportFrom) and not (alias.asname or node.level or alias.name == "*"):
            self._need(node.module or "", alias.name)
        else:
            raise BadInput(f"export cannot follow '{ast.unparse(node)}'. Write 'from fixtures.MODULE import NAME'.")

    def _rename_clashes(self) -> None:
        """Modules have names of their own, such as `_train`. The case keeps its, and a fixture's gets a suffix."""
        owners: dict[str, str] = {}
        for (module, _), node in sorted(self._kept.items(), key=lambda item: item[0][0] != CASE):
            for name in bound_by(node):
                if owners.setdefault(name, module) != module:
                    self._rename(module, name, f"{name}_of_{module.rpartition('.')[2]}")

    def _rename(self, owner: str, old: str, new: str) -> None:
        def uses_it(module: str) -> bool:
            imports = (node for node in self._statements(module) if isinstance(node, ast.ImportFrom))
            return module == owner or any(n.module == owner and old in (a.name for a in n.names) for n in imports)

        for (module, _), node in self._kept.items():
            for each in ast.walk(node) if module != CASE and uses_it(module) and old not in parameters_of(node) else ():
                if isinstance(each, ast.Name) and each.id == old:
                    each.id = new
                elif each is node and isinstance(each, ast.FunctionDef | ast.ClassDef) and each.name == old:
                    each.name = new
