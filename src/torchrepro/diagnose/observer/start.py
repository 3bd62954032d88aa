"""Wait for the user's process to import torch. Unlike a recording, the run gets no seed from outside."""

from __future__ import annotations

from typing import Any

from ...compare.recorder.seeds import AfterImport
from ...compare.recorder.start import attach_after_torch


def start(settings: dict[str, Any], after_import: AfterImport) -> None:
    attach_after_torch(f"{__package__}.hooks", settings, after_import)
