"""An adapter that is named after its method, such as "lora", is saved and loaded like any other."""

from __future__ import annotations

from peft import PeftModel

from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    name = subject.method.lower()
    model = subject.trained(name)
    model.save_pretrained("adapters")

    loaded = PeftModel.from_pretrained(subject.plain(), f"adapters/{name}", adapter_name="renamed", is_trainable=False)

    check_output(subject.output(loaded), subject.output(model), name="loaded")
