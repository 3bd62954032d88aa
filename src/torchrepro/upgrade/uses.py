"""One use of a library's API, and whether it works at a set of releases."""

from typing import Literal, NamedTuple

from torchrepro.upgrade.api import Api, Definition, Missing, Reference, Value
from torchrepro.upgrade.index.facts import Fact
from torchrepro.upgrade.signatures import Call, Signature

UseKind = Literal["import", "name", "keyword", "arguments", "override"]
MODEL_LOADER = ("transformers", "PreTrainedModel", "from_pretrained")
_MODEL_CLASSES = {"PreTrainedModel", "_BaseAutoModelClass"}


class Use(NamedTuple):
    kind: UseKind
    reference: Reference
    """What is imported, read or called. For an override, the method as `super()` finds it."""
    keyword: str = ""
    call: Call = Call(0)
    override: Signature = Signature(())
    called_directly: bool = False
    """The project calls the override itself, so it is of use even if the library does not."""


class Fault(NamedTuple):
    name: str
    """The dotted name of what is missing or has changed."""
    problem: str
    certain: bool = True


Judgement = Fault | Literal["works"] | None
"""None where the index cannot tell."""


def judge(api: Api, use: Use) -> Judgement:
    answer = api.look_up(use.reference)
    if use.kind == "override":
        return _override(api, use)
    if isinstance(answer, Missing) and (use.kind == "import" or (use.kind == "name" and not answer.steps_left)):
        name = _name_of(api, use.reference[: len(use.reference) - answer.steps_left])
        return Fault(name, f"There is no {name}.", answer.certain)
    if not isinstance(answer, Value):
        return None
    if use.kind in ("import", "name"):
        return "works"
    if use.kind == "keyword" and (loaders := _model_loaders(api, answer)):
        return _loading_keyword(loaders, use.keyword)
    signature = api.signature(answer)
    return _call(signature, use, name_of(api, use._replace(keyword=""))) if signature else None


def library_class(api: Api, owner: Value) -> Definition | None:
    """The class itself or, for one of the project's, its nearest base in a library."""
    return next((cls for cls in api.searched(owner) if cls and cls.module not in api.own), None)


def public_name(api: Api, definition: Definition) -> str:
    """The shortest path by which it can be imported."""
    parts = definition.module.split(".")
    for module in (".".join(parts[:end]) for end in range(1, len(parts))):
        if isinstance(found := api.look_up((module, definition.key)), Value) and found.definition == definition:
            return f"{module}.{definition.key}"
    return definition.path


def name_of(api: Api, use: Use) -> str:
    """The dotted name of what it uses, in which a class goes by its public name."""
    name = _name_of(api, use.reference).removesuffix(".__init__")
    return f"{name}.{use.keyword}" if use.keyword else name


def _name_of(api: Api, reference: Reference) -> str:
    owner, own = api.look_up(reference[:-1]) if reference[1:] else None, api.look_up(reference)
    if isinstance(owner, Value) and owner.definition.fact.kind == "attribute":
        owner = api.instance_of(owner.definition.fact)
    if isinstance(owner, Value) and owner.definition.fact.kind == "class" and (cls := library_class(api, owner)):
        return f"{public_name(api, cls)}.{reference[-1]}"
    is_class = isinstance(own, Value) and own.definition.fact.kind == "class"
    if isinstance(own, Value) and is_class and (cls := library_class(api, own)):
        return public_name(api, cls)
    return ".".join(reference)


def _call(signature: Signature, use: Use, name: str) -> Judgement:
    if use.kind == "keyword":
        if use.keyword in signature.names:
            return "works"
        problem = f"{name}() has no argument {use.keyword}."
        return Fault(f"{name}.{use.keyword}", problem, certain=not signature.takes_any_keyword)
    if use.call.positional > signature.most:
        return Fault(name, f"{name}() takes {signature}, and this gives {use.call.positional} arguments by position.")
    if missing := signature.missing(use.call):
        return Fault(name, f"{name}() needs the argument {missing[0]}.")
    return "works"


def _model_loaders(api: Api, method: Value) -> list[Fact]:
    """Each `from_pretrained` that a call passes through, if it loads a model of transformers."""
    is_loader = method.definition.name == MODEL_LOADER[-1] and method.definition.module not in api.own
    classes = list(filter(None, api.searched(method.owner))) if method.owner and is_loader else []
    base = api.look_up(MODEL_LOADER) if _MODEL_CLASSES & {cls.name for cls in classes} else None
    own = (api.fact(cls.module, f"{cls.key}.{MODEL_LOADER[-1]}") for cls in classes)
    return [*filter(None, own), base.definition.fact] if isinstance(base, Value) else []


def _loading_keyword(loaders: list[Fact], keyword: str) -> Judgement:
    """What no loader takes, nor the config, reaches the model's own __init__ and raises there."""
    if any(keyword in Signature(each.parameters).names for each in loaders):
        return "works"
    name = ".".join(MODEL_LOADER)
    return Fault(
        f"{name}.{keyword}", f"{name}() no longer takes {keyword}, and hands it on to the model, which raises."
    )


def _override(api: Api, use: Use) -> Judgement:
    owner, base = api.look_up(use.reference[:-1]), api.look_up(use.reference)
    if not isinstance(owner, Value):
        return None
    name, calls = _name_of(api, use.reference), api.calls(owner, use.reference[-1])
    signature = api.signature(base) if isinstance(base, Value) and base.definition.module not in api.own else None
    if isinstance(base, Missing) and calls is None:
        problem = f"There is no {name} to override, so the library never calls this method."
        return None if use.called_directly else Fault(name, problem, base.certain)
    if calls:
        fits = all(map(use.override.fits, calls))
    elif signature:
        # A hook, which is called by its name from elsewhere, with some of the arguments that it declares.
        has_room = signature.fewest <= use.override.most or use.override.takes_any_keyword
        fits = has_room and (use.override.fewest <= len(signature.names) or "*" in str(signature))
    else:
        return None
    declared = f", which is {use.reference[-1]}{signature}" if signature else ""
    some = " Only some of the library's calls to it fail." * any(map(use.override.fits, calls or ()))
    return "works" if fits else Fault(name, f"The override does not fit {name}{declared}.{some}")
