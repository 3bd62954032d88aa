"""What to write in place of a name that is gone."""

import re

from torchrepro.corpus.libraries import INDEXED
from torchrepro.upgrade.api import Api, Reference, Value
from torchrepro.upgrade.index.history import history_of
from torchrepro.upgrade.uses import Use, judge, public_name


def replacement(use: Use, old: Api, new: Api) -> str | None:
    """A sentence. `old` are releases with which the use worked."""
    if use.kind == "keyword":
        return _for_keyword(use, old, new)
    was = old.look_up(use.reference)
    if use.kind == "arguments" or not isinstance(was, Value) or isinstance(new.look_up(use.reference), Value):
        return None
    name = use.reference[-1].rpartition(".")[2]
    if was.owner:
        classes = [cls.name for cls in old.searched(was.owner) if cls]
        text = _stated(was.definition.module, [cls + member for cls in classes for member in (f".{name}", f"({name})")])
        return text and _as_advice(text)
    if moved := _moved(use.reference, was, new):
        return moved
    text = _stated(was.definition.module, [name, was.definition.name])
    return _as_advice(text) if text and not _is_gone(text, was.definition.module, new) else None


def _for_keyword(use: Use, old: Api, new: Api) -> str | None:
    was = old.look_up(use.reference)
    if not isinstance(was, Value):
        return None
    cls = was if was.definition.fact.kind == "class" else was.owner if was.definition.name == "__init__" else None
    owners = [each for each in old.searched(cls) if each and each.module not in old.own] if cls else [was.definition]
    # Trainers hand their options over to a class of settings.
    for trainer in (each for each in owners if each.name.endswith("Trainer")):
        top = trainer.module.partition(".")[0]
        for name in (trainer.name.replace("Trainer", "Config"), "TrainingArguments"):
            moved = Use("keyword", (top, name), use.keyword)
            if judge(new, moved) == "works":
                return f"Give {use.keyword} to {top}.{name} instead."
            if renamed := _stated_keyword(moved, [(top, name)], new):
                return f"Give it to {top}.{name} instead, as {renamed}."
    text = _stated_keyword(use, [(each.module, each.name) for each in owners], new)
    return text and _as_advice(text)


def _stated_keyword(use: Use, owners: list[tuple[str, str]], new: Api) -> str | None:
    for text in filter(None, (_stated(module, [f"{name}({use.keyword})"]) for module, name in owners)):
        text = text[2:].replace(" ", "=", 1) if text.startswith("--") else text
        # The library may have dropped that one too since.
        if not re.fullmatch(r"[a-z_0-9]+", text) or judge(new, use._replace(keyword=text)) == "works":
            return text
    return None


def _is_gone(text: str, module: str, new: Api) -> bool:
    """The library may have dropped the replacement too since."""
    top, first = module.partition(".")[0], text.partition(".")[0]
    is_own = first == text or first in INDEXED or new.fact(f"{top}.{first}", "")
    found = (new.at_path(path) for path in (text, f"{top}.{text}", f"{module}.{text}"))
    return bool(is_own and re.fullmatch(r"[\w.]+", text)) and not any(isinstance(each, Value) for each in found)


def _as_advice(text: str) -> str:
    return f"The library said to use {text} instead."


def _stated(module: str, keys: list[str]) -> str | None:
    """From the last deprecation message of any release."""
    top = module.partition(".")[0]
    spans = history_of(INDEXED[top]).spans(top) if top in INDEXED else {}
    return next((spans[f"~{key}"][-1].fact.refs[0] for key in keys if f"~{key}" in spans), None)


def _moved(reference: Reference, was: Value, new: Api) -> str | None:
    """Where it still is, or the one other place that now defines a class or function of that name."""
    definition, top = was.definition, was.definition.module.partition(".")[0]
    if top not in INDEXED or definition.fact.kind == "module":
        return None
    if isinstance(same := new.look_up((definition.module, definition.key)), Value):
        if same.definition.fact.kind == "attribute" and (alias := new.fact(definition.module, definition.key)):
            return f"It is now {alias.refs[0] if alias.kind == 'alias' else definition.path}."
        return f"It is now {public_name(new, same.definition)}."
    packages = reference[0].split(".")
    for package in (".".join(packages[:end]) for end in range(len(packages) - 1, 0, -1)):
        if isinstance(new.look_up((package, reference[-1])), Value):
            return f"It is now {package}.{reference[-1]}."
    history = history_of(INDEXED[top])
    places = [
        found.definition
        for module, key in history.keys_named(definition.key)
        # Each model has private functions of the same names as every other.
        if key == definition.key and module.startswith(f"{top}.") and (".models." not in module or key[0].isupper())
        if (fact := new.fact(module, key)) and fact.kind == definition.fact.kind
        if isinstance(found := new.look_up((module, key)), Value)
    ]
    return f"It is now {public_name(new, places[0])}." if len(places) == 1 else None
