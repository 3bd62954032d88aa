"""Every change that the API index holds, each between two neighbouring releases."""

from collections.abc import Iterator
from typing import NamedTuple

from torchrepro.corpus.libraries import BY_DISTRIBUTION, INDEXED
from torchrepro.upgrade.api import INSTANCE, Api, Value
from torchrepro.upgrade.index.facts import Fact
from torchrepro.upgrade.index.history import history_of
from torchrepro.upgrade.removals import Apis
from torchrepro.upgrade.signatures import Signature
from torchrepro.upgrade.uses import Use, judge


class Entry(NamedTuple):
    distribution: str
    before: str
    after: str
    kind: str
    """module, name, member, keyword or signature."""
    module: str
    key: str
    detail: str = ""
    """The keyword. For a signature, its names before and after."""


def entries(distribution: str) -> Iterator[Entry]:
    history, apis = history_of(distribution), Apis()
    for module in history.modules():
        for key, spans in history.spans(module).items():
            for _, end, fact in (span for span in spans if span.end < len(history.releases)):
                old, new = ({distribution: place} for place in (end - 1, end))
                where = (distribution, history.releases[end - 1], history.releases[end])
                for kind, use in _uses(module, key, fact, apis.at(new)):
                    if apis.fault(use, new) and judge(apis.at(old), use) == "works":
                        yield Entry(*where, kind, module, key, use.keyword)
                if change := _changed_signature(module, key, fact, apis.at(new)):
                    yield Entry(*where, "signature", module, key, change)


def _uses(module: str, key: str, fact: Fact, new: Api) -> Iterator[tuple[str, Use]]:
    """What goes with its module or its class is no entry of its own. Nor is what a module imports from outside."""
    owner, _, name = key.rpartition(".")
    is_foreign = fact.kind == "alias" and fact.refs[0].partition(".")[0] != module.partition(".")[0]
    if not key and new.fact(module.rpartition(".")[0], ""):
        yield "module", Use("import", (module,))
    if not name.isidentifier() or key[0] in "~?" or is_foreign or not new.fact(module, ""):
        return
    reference = (module, owner, INSTANCE, name) if owner else (module, name)
    yield "member" if owner else "name", Use("name", reference)
    if "field" in fact.flags:
        yield "keyword", Use("keyword", (module, owner), name)
    for keyword in Signature(fact.parameters).names if fact.kind == "function" else ():
        yield "keyword", Use("keyword", (module, owner) if name == "__init__" else reference, keyword)


def _changed_signature(module: str, key: str, old: Fact, new: Api) -> str | None:
    """Of a method of a class that people derive from, where it gained an argument. One that it lost is a keyword."""
    now = new.fact(module, key)
    if not (now and now.kind == old.kind == "function" and "." in key) or key.endswith("__"):
        return None
    before, after = (Signature(each.parameters).positional for each in (old, now))
    if len(after) <= len(before):
        return None
    distribution = INDEXED[top := module.partition(".")[0]]
    paths = getattr(BY_DISTRIBUTION[distribution].indexed, "subclassed", ())
    found = (new.at_path(f"{top}{'.pytorch' * (top == 'lightning')}.{path}") for path in paths)
    bases = (cls for each in found if isinstance(each, Value) for cls in new.resolution_order(each.definition) if cls)
    is_overridden = any(cls.path == f"{module}.{key.partition('.')[0]}" for cls in bases)
    return f"{','.join(before)} {','.join(after)}".replace("=", "") if is_overridden else None
