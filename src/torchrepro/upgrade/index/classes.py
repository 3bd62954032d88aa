"""What the bodies of classes and functions show, and their signatures do not."""

import ast

from torchrepro.upgrade.index.facts import Fact, Flag, ModuleFacts

Function = ast.FunctionDef | ast.AsyncFunctionDef


def last_name(node: ast.expr) -> str:
    """Of a name, an attribute, or a call of either."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def class_flags(node: ast.ClassDef) -> tuple[Flag, ...]:
    methods = {each.name: each for each in node.body if isinstance(each, Function)}
    decorators = set(map(last_name, node.decorator_list))
    metaclasses = {last_name(each.value) for each in node.keywords if each.arg == "metaclass"}
    flags: dict[Flag, bool] = {
        "dataclass": "dataclass" in decorators,
        "open": "__init_subclass__" in methods or "strict" in decorators,
        "opaque": any(map(_makes_up_attributes, methods.values())) or bool(metaclasses - {"ABCMeta"}),
    }
    return tuple(flag for flag, applies in flags.items() if applies)


def function_flags(node: Function) -> tuple[Flag, ...]:
    decorators = set(map(last_name, node.decorator_list))
    flags: dict[Flag, bool] = {
        "static": "staticmethod" in decorators,
        "classmethod": "classmethod" in decorators or "_restricted_classmethod" in decorators,
        "forwards": _forwards(node),
        "open": any("deprecat" in name and "positional" in name for name in decorators),
    }
    return tuple(flag for flag, applies in flags.items() if applies)


def renamed_keywords(node: Function) -> list[str]:
    """Old keywords that a decorator still takes, each as `~name`."""
    calls = (each for each in node.decorator_list if isinstance(each, ast.Call) and "deprecat" in last_name(each))
    arguments = [[*call.args, *(each.value for each in call.keywords)] for call in calls]
    olds: list[ast.expr | None] = [first for given in arguments for first in given[:1]]
    olds += [key for given in arguments for each in given if isinstance(each, ast.Dict) for key in each.keys]
    return [f"~{text}" for old in olds if (text := str(getattr(old, "value", ""))).isidentifier()]


def popped_keywords(node: Function) -> list[str]:
    """Those that `from_pretrained` takes out of its **kwargs, one by one or in a loop, each as `~name`."""
    if node.name != "from_pretrained":
        return []
    pops = (each for each in ast.walk(node) if isinstance(each, ast.Call) and last_name(each) in ("pop", "get"))
    keys = [each.args[0] for each in pops if each.args and ast.unparse(each.func).startswith("kwargs.")]
    loops = (each for each in ast.walk(node) if isinstance(each, ast.For) and "kwargs.pop(" in ast.unparse(each))
    keys += [key for loop in loops for key in getattr(loop.iter, "elts", ())]
    return sorted({f"~{key.value!s}" for key in keys if isinstance(key, ast.Constant)})


def facts_from_methods(node: ast.ClassDef) -> ModuleFacts:
    """The attributes that any method sets on self, and the shapes of its calls to self's methods."""
    facts: ModuleFacts = {}
    shapes: dict[str, set[str]] = {}
    for each in ast.walk(node):
        if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store) and _is_own(each):
            facts[each.attr] = Fact("attribute", flags=("instance",))
        elif isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute) and _is_own(each.func):
            own = shapes.setdefault(each.func.attr, set())
            if each.func.attr in ("register_buffer", "register_parameter", "add_module") and each.args:
                facts[str(getattr(each.args[0], "value", ""))] = Fact("attribute", flags=("instance",))
            if not any(isinstance(argument, ast.Starred) for argument in each.args):
                own.add(" ".join([str(len(each.args)), *sorted(k.arg for k in each.keywords if k.arg)]))
    shapes = _handed_on(node) | shapes
    facts = {name: fact for name, fact in facts.items() if name.isidentifier()}
    return facts | {f"{name}()": Fact("calls", parameters=tuple(sorted(own))) for name, own in shapes.items()}


def _handed_on(node: ast.ClassDef) -> dict[str, set[str]]:
    """A method that is given as a callback, as in `sampler_fn=self._get_sampler`, gets all its arguments."""
    methods = {each.name: each for each in node.body if isinstance(each, Function) and not each.decorator_list}
    values = (each.value for each in ast.walk(node) if isinstance(each, ast.keyword)) if methods else ()
    names = {each.attr for each in values if isinstance(each, ast.Attribute) and _is_own(each)}
    return {name: {str(len(methods[name].args.args) - 1)} for name in names & set(methods)}


def _is_own(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")


def _makes_up_attributes(method: Function) -> bool:
    if method.name == "__getattr__":
        return True
    if not (method.name in ("__init__", "__post_init__") and method.args.kwarg):
        return False
    text = ast.unparse(method)
    return "setattr(self, " in text or "self.__dict__" in text


def _forwards(node: Function) -> bool:
    if node.args.kwarg is None:
        return False
    uses = [each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id == node.args.kwarg.arg]
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute))
    return any(
        last_name(call) == node.name
        and ast.unparse(call.func).startswith("super(")
        and [each.value for each in call.keywords if each.arg is None] == uses
        for call in calls
        if uses
    )
