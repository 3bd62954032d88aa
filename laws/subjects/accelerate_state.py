"""accelerate keeps its settings in the process, and refuses a second Accelerator whose precision differs."""

from __future__ import annotations

import contextlib
from typing import Iterator

from accelerate.state import AcceleratorState, GradientState


@contextlib.contextmanager
def fresh_accelerate_state() -> Iterator[None]:
    try:
        yield
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
        GradientState._reset_state()
