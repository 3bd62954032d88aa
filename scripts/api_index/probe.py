"""Ask an installed library about entries of the API index. It runs on Python 3.7, and shares no code with the index."""

from __future__ import annotations

import dis
import importlib.util
import inspect
import json
import sys
import warnings
from types import CodeType
from typing import Any


def answer(kind: str, module: str, key: str, detail: str) -> bool | str:
    """Whether it is there or, for a signature, the names in it."""
    if kind == "module":  # It may need a package that is not installed, such as TensorFlow.
        return importlib.util.find_spec(module) is not None
    found = importlib.import_module(module)
    if kind == "name":
        return _can_import(module, key)
    owner, _, name = key.rpartition(".")
    holder: Any = getattr(found, owner) if owner else found
    if kind == "member":
        return hasattr(holder, name) or name in getattr(holder, "__dataclass_fields__", ()) or _sets(holder, name)
    if kind == "keyword":  # A field of a dataclass is a keyword of its class.
        return _takes(holder if name in ("__init__", detail) and owner else getattr(holder, name), detail)
    method = getattr(holder, name)
    parameters = inspect.signature(getattr(method, "__func__", method)).parameters.values()
    return ",".join(each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)


def _can_import(module: str, name: str) -> bool:
    try:
        exec(f"from {module} import {name}", {})
    except ImportError as error:
        if f"cannot import name '{name}'" in str(error):
            return False
        raise
    return True


def _sets(cls: type, name: str) -> bool:
    """Most classes cannot be built without a model or a GPU, so the bytecode of their methods is asked."""
    members = (getattr(each, "__func__", each) for base in cls.__mro__ for each in vars(base).values())
    parts = (part for each in members for part in ((each.fget, each.fset) if isinstance(each, property) else [each]))
    functions = (inspect.unwrap(each) for each in parts if inspect.isfunction(each))
    codes = [each.__code__ for each in functions if hasattr(each, "__code__")]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    registers = any(name in code.co_consts and "register_buffer" in code.co_names for code in codes)
    stores = (each for code in codes for each in dis.get_instructions(code) if each.opname == "STORE_ATTR")
    return registers or any(each.argval == name for each in stores)


def _takes(function: Any, keyword: str) -> bool:
    """It is called with that keyword and then an unknown one, and Python names the first that it lacks."""
    try:
        function(**{keyword: None, "no_such_keyword": None})
    except Exception as error:
        if "unexpected keyword argument" in str(error):
            return f"argument '{keyword}'" not in str(error)
    return keyword in inspect.signature(function).parameters


def main() -> None:
    warnings.simplefilter("ignore")
    sys.path.insert(0, "")  # A release that uv cannot install is unpacked there.
    answers: list[bool | str] = []
    for question in json.load(sys.stdin):
        try:
            answers.append(answer(*question))
        except Exception as error:
            answers.append(f"error: {type(error).__name__}: {' '.join(str(error).split())[:150]}")
    print("\n" + json.dumps(answers))


if __name__ == "__main__":
    main()
