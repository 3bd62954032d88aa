"""With two adapters active, merging both keeps the output, and unmerging them does too."""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    require(not subject.also_trains, "two copies of one layer cannot both be active")
    model = subject.with_sibling("other")
    first = subject.output(model)
    model.base_model.set_adapter(["default", "other"])
    both = subject.output(model)

    model.merge_adapter()
    check_output(subject.output(model), both, name="merged")
    model.unmerge_adapter()
    check_output(subject.output(model), both, name="unmerged")
    require((both - first).norm() > 0.01 * first.norm(), "the second adapter has no effect on the output")
