"""Training starts from the pretrained model: until its first step, an adapter leaves the output as it was."""

from __future__ import annotations

from peft import get_peft_model

from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    base = subject.plain()
    before = subject.output(base)

    model = get_peft_model(base, subject.config()).eval()

    check_output(subject.output(model), before)
