"""Merging an adapter into the base weights keeps the output, with or without safe_merge, and after unloading too."""

from __future__ import annotations

from laws.references.adapter_checks import check_none, check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    for safe_merge in (False, True):
        model = subject.mergeable()
        unmerged = subject.output(model)
        if safe_merge:
            model = model.merge_and_unload(safe_merge=True)
            check_none([name for name, _ in model.named_modules() if "base_layer" in name], "remain", name="unloaded")
        else:
            model.merge_adapter()
        check_output(subject.output(model), unmerged, name="safely_merged" if safe_merge else "merged")
