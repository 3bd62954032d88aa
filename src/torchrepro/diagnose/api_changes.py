"""Name the release behind an error about a missing name or argument, and both ways out."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer

from torchrepro.corpus.libraries import library_named
from torchrepro.corpus.versions import Versions
from torchrepro.diagnose.api_errors import ApiError, api_errors
from torchrepro.diagnose.api_suspects import Suspect, shown_in, suspects
from torchrepro.diagnose.logs import Piece
from torchrepro.system.documents import Record
from torchrepro.upgrade.api import INSTANCE, SUPER, Api, Value
from torchrepro.upgrade.index.history import history_of
from torchrepro.upgrade.removals import Apis
from torchrepro.upgrade.replacements import replacement
from torchrepro.upgrade.signatures import Signature
from torchrepro.upgrade.uses import Fault, Use, judge, name_of

_MOST_ERRORS, _MOST_CHANGES = 8, 3


class ApiChange(Record):
    package: str
    name: str
    removed_in: str | None
    """The first release that lacks it, or that has the new signature. None where the release in use is too old."""
    added_in: str | None = None
    what: str
    change: str
    """One way out: what to do to the code."""
    pin: str
    """The other: a requirement with which the code works as it is."""

    @model_serializer(mode="wrap")
    def _with_every_key(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"package": self.package, "name": self.name, "removed_in": None} | dict(serialize(self))


class ApiErrorLog:
    """Watches the pieces of a log go by, so that it is read once."""

    def __init__(self) -> None:
        self._errors: dict[ApiError, str] = {}

    def watching(self, log: Iterable[Piece]) -> Iterator[Piece]:
        for piece in log:
            self._errors |= dict(api_errors(piece.text))
            yield piece

    def changes(self, versions: Versions | None) -> list[ApiChange]:
        """Likeliest first."""
        apis, found = Apis(), list[ApiChange]()
        for error, before in list(self._errors.items())[-_MOST_ERRORS:]:
            shown = shown_in(before)
            ranked = [
                ((suspect.distribution not in shown, not suspect.is_named, not change.removed_in), change)
                for suspect in suspects(error, before, shown)
                for change in _Timeline(error, suspect, apis, versions or {}).changes(suspect.distribution in shown)
            ]
            # A library that the log shows leaves no room for one that it does not.
            best = min((rank[:2] for rank, _ in ranked), default=None)
            found += [change for rank, change in sorted(ranked, key=lambda pair: pair[0]) if rank[:2] == best]
        firsts = {
            (each.name.rpartition(".")[2], each.pin, each.what.partition("(")[2]): each for each in reversed(found)
        }
        return [each for each in found if any(each is first for first in firsts.values())][:_MOST_CHANGES]


class _Timeline:
    """One suspect through all the releases of its library."""

    def __init__(self, error: ApiError, suspect: Suspect, apis: Apis, versions: Versions) -> None:
        self.error, self.suspect, self.package = error, suspect, suspect.distribution
        history = history_of(self.package)
        self.releases = history.releases
        self.apis = [apis.at({self.package: place}) for place in range(len(self.releases))]
        version = versions.get(self.package) or versions.get(library_named(self.package))
        self.in_use = history.place_of(version) if version else None

    def changes(self, is_shown: bool) -> Iterator[ApiChange]:
        kind = self.error.kind
        if kind not in ("count", "missing"):
            yield from self._presence(may_be_too_old=self.suspect.is_named or is_shown)
        is_override = not self.suspect.is_named and self.error.function not in ("", "__init__")
        if kind in ("count", "missing") or (kind == "keyword" and is_override):
            yield from self._signatures()

    def _presence(self, *, may_be_too_old: bool) -> Iterator[ApiChange]:
        error = self.error
        uses = [
            Use("keyword", reference, error.name)
            if error.kind == "keyword"
            else Use("name" if error.kind == "attribute" else "import", reference)
            for reference in self.suspect.references
        ]
        judged = [{use: judge(api, use) for use in uses} for api in self.apis]
        working = {at: use for at, each in enumerate(judged) for use in uses if each[use] == "works"}
        # A keyword that **kwargs lets through raises nothing there.
        faults = {
            at: fault
            for at, each in enumerate(judged)
            for fault in each.values()
            if isinstance(fault, Fault) and at not in working and (fault.certain or error.kind != "keyword")
        }
        if not (working and faults) or (self.in_use is not None and self.in_use not in faults):
            return
        at = max(faults) if self.in_use is None else self.in_use
        before, after = [each for each in working if each < at], [each for each in working if each > at]
        nearest = before[-1] if before else after[0]
        name = name_of(self.apis[nearest], working[nearest])
        if before and (self.in_use is not None or not after):
            gone, use = min(each for each in faults if each > before[-1]), working[before[-1]]
            release, came = self.releases[gone], self.releases[before[0]]
            is_open = self.in_use is None and min(faults) < before[0] and self._can_be_too_old(self.apis[nearest], use)
            yield ApiChange(
                package=self.package,
                name=name,
                removed_in=release,
                what=f"{self.package} {release} removed {_spoken(name, error)}."
                + f" Releases before {came} lack it too." * is_open,
                change=self._instead(use, nearest, gone, at),
                pin=f"{self.package}<{release}",
            )
        elif may_be_too_old and self._can_be_too_old(self.apis[after[0]], working[after[0]]):
            release = self.releases[after[0]]
            yours = "Yours is older." if self.in_use is not None else "If yours is older, that is the cause."
            yield ApiChange(
                package=self.package,
                name=name,
                removed_in=None,
                added_in=release,
                what=f"{self.package} {release} added {_spoken(name, error)}. {yours}",
                change="Use the code, or the saved file, that was made for your release.",
                pin=f"{self.package}>={release}",
            )

    def _instead(self, use: Use, working: int, gone: int, in_use: int) -> str:
        if text := replacement(use, self.apis[working], self.apis[in_use]):
            return text
        if self.in_use is None and (text := replacement(use, self.apis[working], self.apis[gone])):
            return f"{text} That holds for {self.releases[gone]}, and no longer for {self.releases[in_use]}."
        return "Do without it, or see the release's notes. No message of the library names a replacement."

    def _can_be_too_old(self, api: Api, use: Use) -> bool:
        """An attribute that a method sets is also missing until that method has run. And an override may lack a
        keyword that its base has."""
        found = api.look_up(use.reference)
        is_set_late = isinstance(found, Value) and "instance" in found.definition.fact.flags
        return not is_set_late and (self.suspect.is_named or self.error.function in ("", "__init__"))

    def _signatures(self) -> Iterator[ApiChange]:
        known = [(at, *found) for at, api in enumerate(self.apis) if (found := self._signature(api))]
        # An argument is often renamed to `unused` for some releases, and is passed until it goes altogether.
        lengths = {len(each.positional) for _, _, each in known if self.error.name in each.positional}
        pairs = ((at, name, old, new) for (_, _, old), (at, name, new) in pairwise(known))
        steps = [(at, name, old, new) for at, name, old, new in pairs if self._explains(old, new, lengths)]
        # A release with a new signature fails beside newer code too, but that is the rarer way round.
        for at, name, old, new in [step for step in steps if self.in_use is None or step[0] <= self.in_use][:-3:-1]:
            release, short = self.releases[at], name.rpartition(".")[2]
            yield ApiChange(
                package=self.package,
                name=name,
                removed_in=release,
                what=f"{self.package} {release} changed {name}{_briefly(old, new)} to {short}{_briefly(new, old)}.",
                change="Give the override or the call the new arguments. If it is in another package, upgrade that.",
                pin=f"{self.package}<{release}",
            )

    def _signature(self, api: Api) -> tuple[str, Signature] | None:
        for reference in self.suspect.references:
            found = api.look_up(reference)
            if isinstance(found, Value) and not self._follows_base(api, found) and (signature := api.signature(found)):
                return name_of(api, Use("arguments", reference)), signature
        return None

    def _follows_base(self, api: Api, method: Value) -> bool:
        """Where a library's class overrides a method, or inherits one, it is the base that changed."""
        if method.owner is None:
            return False
        cls = method.owner.definition
        is_own = method.definition.key.partition(".")[0] == cls.key
        inherited = api.look_up((cls.module, cls.key, SUPER, method.definition.name))
        return (is_own or self.suspect.is_named) and isinstance(inherited, Value)

    def _explains(self, old: Signature, new: Signature, lengths: set[int]) -> bool:
        """`lengths` are those of the signatures that have had the argument which the error names."""
        error, counts = self.error, (len(old.positional), len(new.positional))
        if error.kind == "keyword":
            return error.name in new.names and error.name not in old.names
        if error.kind == "missing":
            is_dropped = counts[1] < counts[0] and counts[0] in lengths
            is_new = error.name in new.positional and error.name not in old.positional
            return is_dropped or (is_new and self.suspect.is_named)
        own = int(self.suspect.references[0][-2:-1] == (INSTANCE,) or error.function == "__init__")
        if counts[1] < counts[0] and error.owner and not self.suspect.is_named:
            return False  # It would be the library's own method that the error names.
        return min(counts) <= error.takes - own < error.given - own <= max(counts)


def _spoken(name: str, error: ApiError) -> str:
    owner, _, last = name.rpartition(".")
    return f"the argument {last} of {owner}" if error.kind == "keyword" else name


def _briefly(signature: Signature, other: Signature) -> str:
    """Of a long one, only what the other lacks."""
    if len(signature.parameters) <= 8:
        return str(signature)
    own = [each for each in signature.parameters if each not in other.parameters]
    return f"(..., {str(Signature(tuple(own)))[1:]}" if own else "(...)"
