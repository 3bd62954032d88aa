"""An adapter that is saved, and loaded onto a new base model with another random state, gives the same output."""

from __future__ import annotations

import torch
from peft import PeftModel

from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    model = subject.trained()
    original = subject.output(model)
    model.save_pretrained("adapter")

    base = subject.plain()
    torch.manual_seed(1)
    loaded = PeftModel.from_pretrained(base, "adapter")

    check_output(subject.output(loaded), original, name="loaded")
    check_output(subject.output(model), original, name="after_saving")
