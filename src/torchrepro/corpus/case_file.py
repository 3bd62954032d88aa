"""What a case file may hold. docs/cases.md describes it for authors."""

import datetime
import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, WithJsonSchema, field_validator, model_validator

from torchrepro.corpus.outcomes import DifferenceKind, Kind, Outcome
from torchrepro.corpus.requirements import Need
from torchrepro.corpus.spec import SpecInToml
from torchrepro.corpus.symptoms import Circumstance, SymptomName
from torchrepro.corpus.versions import library
from torchrepro.errors import suggest
from torchrepro.system.console import one_line
from torchrepro.system.toml import Table

Role = Literal["broken", "fix", "false_fix"]
CaseKind = Literal["defect", "change", "mismatch", "mistake"]
KINDS: dict[CaseKind, str] = {
    "defect": "the library is wrong",
    "change": "a release changed this on purpose",
    "mismatch": "two releases do not fit together",
    "mistake": "the fault is in the user's code",
}
Text = Annotated[str, Field(min_length=1)]
Address = Annotated[str, Field(pattern=r"^https?://\S+$")]
Needs = Annotated[
    tuple[Need, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
]


class Expectation(Table):
    """One outcome, and the warning that must come with it."""

    ok: Literal[True] | None = None
    raises: Text | None = None
    wrong: Text | None = None
    hangs: Literal[True] | None = None
    crashes: Literal[True] | None = None
    warns: Text | None = None

    @property
    def stated(self) -> list[Kind]:
        return [kind for kind in (Kind.OK, Kind.RAISES, Kind.WRONG, Kind.HANGS, Kind.CRASHES) if getattr(self, kind)]

    @property
    def kind(self) -> Kind:
        return self.stated[0] if self.stated else Kind.OK

    @field_validator("raises")
    @classmethod
    def _type_and_message(cls, raises: str) -> str:
        if not re.match(r"\w+:\s*\S", raises):
            raise ValueError(
                "write the exception's type and the stable part of its message: 'RuntimeError: element 0'."
            )
        return raises

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if len(self.stated) > 1:
            raise ValueError(f"states {' and '.join(self.stated)}, but there can be only one outcome.")
        return self

    def matches(self, outcome: Outcome) -> bool:
        return self.is_warned_in(outcome) and self.describes(outcome)

    def is_warned_in(self, outcome: Outcome) -> bool:
        return not self.warns or any(one_line(self.warns) in warning for warning in outcome.warnings)

    def describes(self, outcome: Outcome) -> bool:
        """Whatever the warnings."""
        if outcome.kind != self.kind:
            return False
        if self.raises:
            name, _, stable_part = self.raises.partition(":")
            return outcome.name == name and one_line(stable_part) in outcome.message
        return not self.wrong or outcome.name == self.wrong

    def __str__(self) -> str:
        text = one_line(f"{self.kind} {self.raises or self.wrong or ''}")
        return f"{text} (with the warning: {one_line(self.warns)})" if self.warns else text


class Change(Expectation):
    """Another outcome, for the versions in `when`. Where only `possibly` holds, nobody has looked."""

    when: Annotated[Needs, Field(min_length=1)] | None = None
    possibly: Needs = ()
    device: Literal["cpu", "cuda"] | None = None
    why: Text
    url: Address | None = None

    @property
    def condition(self) -> str:
        text = " and ".join([*map(str, self.when or ()), *([self.device] if self.device else [])])
        return f"{text} (and possibly with {' and '.join(map(str, self.possibly))})" if self.possibly else text

    def shares_library(self, other: "Change") -> bool:
        return bool(set(map(library, self.when or ())) & set(map(library, other.when or ())))

    @property
    def is_before(self) -> bool:
        """Whether it is about the releases before something changed."""
        operators = {clause.operator for need in self.when or () for clause in need.specifier}
        return bool(operators) and operators <= {"<", "<="}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.stated:
            raise ValueError("states no outcome. Add ok, raises, wrong, hangs or crashes.")
        if not (self.when or self.device):
            raise ValueError("says nothing of where it applies. Add when, such as when = 'torch>=2.0'.")
        return self


class Variant(Expectation):
    role: Role
    advice: Text | None = None
    from_thread: StrictBool = False
    given_for: Needs = ()
    advice_id: Text | None = None
    requires: Needs = ()
    changes: tuple[Change, ...] = ()

    @field_validator("role", mode="before")
    @classmethod
    def _known_role(cls, role: Any) -> Any:
        if role not in get_args(Role):
            raise ValueError(f"unknown role {role!r}. {suggest(str(role), get_args(Role))}")
        return role

    @model_validator(mode="after")
    def _fits_its_role(self) -> Self:
        if self.role == "fix" and self.kind != Kind.OK:
            raise ValueError("a fix starts out as ok. List where it fails under changes, or make it a false_fix.")
        if self.role != "fix" and self.kind == Kind.OK:
            raise ValueError("must say how it fails. Add raises, wrong, hangs or crashes.")
        if self.role != "broken" and not self.advice:
            raise ValueError("the key 'advice' is missing.")
        if (self.given_for or self.advice_id) and not self.from_thread:
            raise ValueError("given_for and advice_id describe somebody's advice, and need from_thread = true.")
        return self


class Source(Table):
    title: Text
    url: Address | None = None
    date: datetime.date | None = None


class Diagnose(Table):
    """What helps `torchrepro diagnose` and `compare` find it, beyond the errors and warnings of `broken`."""

    messages: tuple[Text, ...] = ()
    clues: tuple[Text, ...] = ()
    common: tuple[Text, ...] = ()
    usual: StrictBool = False
    tell: Text | None = None
    symptoms: tuple[Text, ...] = ()
    differences: tuple[DifferenceKind, ...] = ()
    in_words: tuple[Text, ...] = ()
    findings: tuple[SymptomName, ...] = ()
    facts: dict[Circumstance, StrictBool] = Field(default_factory=dict)


class CaseFile(Table):
    title: Text
    kind: CaseKind | None = None
    source: Source
    derived: Text | None = None
    stand_in: Text | None = None
    requires: Needs
    cause: Text
    simulated: Text | None = None
    gpus: Annotated[StrictInt, Field(ge=0)] = 0
    seen_on_gpu: StrictBool = False
    ranks: Literal[1, 2] = 1
    cpu_only: StrictBool = False
    fresh: StrictBool = False
    idle_limit: Annotated[float, Field(ge=1)] | None = None
    environment: SpecInToml | None = None
    diagnose: Diagnose = Diagnose()
    variants: dict[str, Variant]

    @field_validator("variants", mode="before")
    @classmethod
    def _broken_comes_first(cls, variants: Any) -> Any:
        if not isinstance(variants, dict):
            return variants
        if not isinstance(variants.get("broken"), dict):
            raise ValueError(f"there must be a table [variants.broken]; found {', '.join(variants) or 'none'}.")
        return {"broken": None, **variants} | {"broken": {"role": "broken", **variants["broken"]}}

    @model_validator(mode="after")
    def _one_broken_and_a_fix(self) -> Self:
        for name, variant in self.variants.items():
            if (name == "broken") != (variant.role == "broken"):
                raise ValueError(f"variants.{name}: the role 'broken' is for the variant 'broken', and it alone.")
        fixed_by_version = any(change.ok for change in self.variants["broken"].changes)
        if not fixed_by_version and all(variant.role != "fix" for variant in self.variants.values()):
            raise ValueError("has no fix. Add a variant with role = 'fix', or a change in which broken is ok.")
        return self

    @model_validator(mode="after")
    def _changes_name_required_libraries(self) -> Self:
        # A misspelt library would never match, and its change would silently never apply.
        for name, variant in self.variants.items():
            known = ["python", *(library(need) for need in (*self.requires, *variant.requires))]
            conditions = (need for change in variant.changes for need in (*(change.when or ()), *change.possibly))
            for need in (*conditions, *variant.given_for):
                if library(need) not in known:
                    problem = f"{need.name!r} is not in requires. {suggest(need.name, known)}"
                    key = "given_for" if need in variant.given_for else "changes"
                    raise ValueError(f"variants.{name}.{key}: {problem}")
        return self
