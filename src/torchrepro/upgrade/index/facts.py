"""What the index says about one name in one release."""

from typing import Literal, NamedTuple

FactKind = Literal["module", "alias", "class", "function", "attribute", "calls", "replacement"]
Flag = Literal["open", "unread", "opaque", "dataclass", "field", "instance", "static", "classmethod", "forwards"]
"""
open: it may have names that no reading can see. On a function or a class, it may take more than its signature says.
unread: a module of which nothing is known, nor of the modules below it.
opaque: a class whose members were not read, or that makes some up as it runs.
field: a field of a dataclass. instance: an attribute that only a method sets.
forwards: all that it does with its **kwargs is to hand them to the same method of its base.
"""


class Fact(NamedTuple):
    kind: FactKind
    refs: tuple[str, ...] = ()
    """An alias's target, a class's bases, the type of an attribute or of a result, or the text of a replacement."""
    parameters: tuple[str, ...] = ()
    """As in a `def`, with `=` for any default, and `~name` for a keyword that a decorator or the body takes. For
    calls, each as `POSITIONAL_COUNT KEYWORD...`."""
    flags: tuple[Flag, ...] = ()


ModuleFacts = dict[str, Fact]
"""By key: "" for the module itself, `name`, `Class.member`, and `Class.method()` for the calls that the class makes
to its own method. A library's top module also has `~name`, `~Class.member` and `~callable(keyword)`, for what is to be
written instead, and `?name` for a name or a module that is patched in from elsewhere."""
