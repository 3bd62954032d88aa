"""A model that is merged, unloaded and saved is a plain transformers model that gives the adapter's output."""

from __future__ import annotations

from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    model = subject.mergeable()
    adapted = subject.output(model)

    merged = model.merge_and_unload()
    merged.save_pretrained("merged")
    loaded = type(merged).from_pretrained("merged")

    check_output(subject.output(loaded), adapted, name="loaded")
