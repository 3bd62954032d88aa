"""Wait for the user's process to import torch."""

from __future__ import annotations

import importlib
import os
import re
import traceback
from types import ModuleType
from typing import Any

from .seeds import AfterImport, seed_from_outside

FAULT = "fault"
TOO_OLD = "Recording needs torch 1.13 or later, and this is"


def start(settings: dict[str, Any], after_import: AfterImport) -> None:
    seed_from_outside(after_import)
    attach_after_torch(f"{__package__}.hooks", settings, after_import)


def attach_after_torch(hooks: str, settings: dict[str, Any], after_import: AfterImport) -> None:
    """`hooks` names a module with a function `attach`."""

    def attach(torch: ModuleType) -> None:
        if is_too_old(torch.__version__):
            note_fault(settings, f"{TOO_OLD} {torch.__version__}.")
            return
        try:
            importlib.import_module(hooks).attach(settings, after_import)
        except Exception:
            note_fault(settings, f"the recorder does not fit this torch:\n{traceback.format_exc()}")

    after_import("torch", attach)


def is_too_old(torch: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", torch)[:2])) < (1, 13)


def note_fault(settings: dict[str, Any], text: str) -> None:
    """A recording with a gap in it would mislead, so the command is stopped."""
    for path in (os.path.join(settings["folder"], FAULT), settings["stop_file"]):
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
