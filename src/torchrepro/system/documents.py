"""The JSON files that we write, and read again in every later release."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from torchrepro.errors import BadInput
from torchrepro.system.files import SIZE_LIMIT, read_text
from torchrepro.system.toml import first_problem

FORMAT = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    def to_json(self) -> str:
        return self.model_dump_json(indent=1, exclude_none=True) + "\n"


class Document(Record):
    """A whole JSON file."""

    format: Literal[1] = Field(default=1, validation_alias="schema", serialization_alias="schema")


D = TypeVar("D", bound=Document)


def read_document(path: Path, model: type[D], kind: str, limit: int = SIZE_LIMIT) -> D:
    return as_document(path, read_json(path, kind, limit), model, kind)


def read_json(path: Path, kind: str, limit: int = SIZE_LIMIT) -> dict[str, Any]:
    """Of a format that this release can read."""
    try:
        data = json.loads(read_text(path, limit))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: is cut short, or is not JSON ({error}). Write the {kind} file again.") from None
    version = data.get("schema") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise BadInput(f"{path}: is not a {kind} file of torchrepro: it has no 'schema' number.")
    if version > FORMAT:
        raise BadInput(f"{path}: has format {version}, and this torchrepro reads up to {FORMAT}. Upgrade torchrepro.")
    return dict(data)


def as_document(path: Path, data: dict[str, Any], model: type[D], kind: str) -> D:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise BadInput(f"{path}: is not a {kind} file of torchrepro: {first_problem(error)}") from None
