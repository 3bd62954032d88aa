"""Draw one-line bugs for a library, and write them all into a copy of it, each behind a switch."""

import ast
import copy
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import libcst
from libcst import matchers
from mutmut.mutation.mutators import mutation_operators

TRAINING_PATHS = {
    "peft": [
        *("peft_model.py", "mapping_func.py", "utils/other.py", "utils/save_and_load.py", "tuners/tuners_utils.py"),
        *("tuners/lora/layer.py", "tuners/lora/model.py", "tuners/lora/dora.py", "tuners/lora/variants.py"),
        *("tuners/ia3/layer.py", "tuners/loha/layer.py", "tuners/lokr/layer.py", "tuners/lycoris_utils.py"),
        *("tuners/prompt_tuning/model.py", "tuners/prefix_tuning/model.py"),
    ],
    "transformers": [
        *("trainer.py", "trainer_pt_utils.py", "trainer_callback.py", "trainer_optimizer.py", "optimization.py"),
        *("loss/loss_utils.py", "data/data_collator.py", "modeling_layers.py"),
    ],
    "accelerate": [
        *("accelerator.py", "optimizer.py", "scheduler.py", "data_loader.py", "checkpointing.py"),
        "utils/operations.py",
    ],
    "lightning": [
        *("pytorch/loops/fit_loop.py", "pytorch/loops/training_epoch_loop.py", "pytorch/loops/evaluation_loop.py"),
        *("pytorch/loops/progress.py", "pytorch/loops/optimization/*.py", "pytorch/core/optimizer.py"),
        *("pytorch/plugins/precision/precision.py", "pytorch/trainer/connectors/checkpoint_connector.py"),
        "pytorch/trainer/connectors/logger_connector/result.py",
    ],
}
# Left out are those that garble a string or put None in place of a value: nearly all of them raise at once.
_OPERATORS = [
    (node_type, operator)
    for node_type, name, operator in mutation_operators
    if name.partition(".")[0] in ("number", "name", "operator", "keyword", "if_expression")
    or name in ("assignment.augmented", "argument.removal")
]
_SIMPLE = ast.Assign | ast.AugAssign | ast.Return | ast.Expr | ast.Break | ast.Continue


@dataclass(frozen=True)
class Mutant:
    number: int
    library: str
    file: str
    line: int
    before: str
    after: str


def mutate_library(packages: Path, library: str, seed: int, numbers: range) -> list[Mutant]:
    """Rewrite its files in place. Statements are drawn evenly, and then one change to each."""
    paths = sorted(path for pattern in TRAINING_PATHS[library] for path in (packages / library).glob(pattern))
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in paths}
    places = [(path, statement) for path, tree in trees.items() for statement in _statements(tree)]
    generator, mutants = random.Random(f"{library} {seed}"), list[Mutant]()
    generator.shuffle(places)
    switched: dict[ast.AST, ast.AST] = {}
    for path, statement in places:
        if len(mutants) == len(numbers):
            break
        part = statement.test if isinstance(statement, ast.If | ast.While) else statement
        if changes := sorted(set(_changes(part))):
            file, after = path.relative_to(packages).as_posix(), generator.choice(changes)
            mutants.append(Mutant(numbers[len(mutants)], library, file, part.lineno, ast.unparse(part), after))
            switched[part] = _switch(part, mutants[-1])
    for path, tree in trees.items():
        path.write_text(ast.unparse(ast.fix_missing_locations(_Replace(switched).visit(tree))), encoding="utf-8")
    return mutants


def mutated_text(path: Path, functions: Sequence[str], generator: random.Random) -> str | None:
    """The file with one change, in one of those functions, and with no switch."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    named: list[ast.stmt] = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name in functions]
    statements = _statements(ast.Module(named, []))
    for statement in generator.sample(statements, len(statements)):
        part = statement.test if isinstance(statement, ast.If | ast.While) else statement
        if changes := sorted(set(_changes(part))):
            new = ast.parse(generator.choice(changes)).body[0]
            replacement = new.value if isinstance(new, ast.Expr) and isinstance(part, ast.expr) else new
            return ast.unparse(ast.fix_missing_locations(_Replace({part: replacement}).visit(tree)))
    return None


def _statements(tree: ast.Module) -> Sequence[ast.stmt]:
    """Those inside functions, but for docstrings."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    inside = dict.fromkeys(node for function in functions for node in ast.walk(function))
    kept = (node for node in inside if isinstance(node, _SIMPLE | ast.If | ast.While))
    return [node for node in kept if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))]


def _changes(part: ast.stmt | ast.expr) -> Iterator[str]:
    """mutmut's, and two that it lacks: a call that is forgotten, and a condition that is the wrong way round."""
    source = ast.unparse(part)
    if isinstance(part, ast.expr):
        yield ast.unparse(ast.UnaryOp(ast.Not(), part))
    elif isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
        yield "pass"
    module = libcst.parse_module(source)
    for node in matchers.findall(module, matchers.MatchIfTrue(lambda _: True)):
        for changed in (new for kind, operator in _OPERATORS if isinstance(node, kind) for new in operator(node)):
            puts_none = isinstance(node, libcst.Call) and len(getattr(changed, "args", ())) == len(node.args)
            text = libcst.ensure_type(module.deep_replace(node, changed), libcst.Module).code
            if text != source and not puts_none:
                yield text


def _switch(part: ast.stmt | ast.expr, mutant: Mutant) -> ast.AST:
    is_on, changed = ast.parse(f"_is_mutant({mutant.number})", mode="eval").body, ast.parse(mutant.after).body[0]
    if isinstance(part, ast.stmt):
        return ast.If(is_on, [changed], [copy.copy(part)])
    assert isinstance(changed, ast.Expr)
    return ast.IfExp(is_on, changed.value, copy.copy(part))


class _Replace(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.AST, ast.AST]) -> None:
        self._replacements = replacements

    def visit(self, node: ast.AST) -> ast.AST:
        return self._replacements.get(node) or self.generic_visit(node)
