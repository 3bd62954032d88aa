"""Merging an adapter and unmerging it again leaves the base weights, and the output, as they were."""

from __future__ import annotations

from laws.references.adapter_checks import check_none, check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    model = subject.mergeable()
    before = subject.output(model)
    weights = {name: weight.detach().clone() for name, weight in model.named_parameters()}

    model.merge_adapter()
    model.unmerge_adapter()

    check_output(subject.output(model), before)
    after = dict(model.named_parameters())
    check_none(
        [name for name in weights if not after[name].allclose(weights[name], atol=1e-4)], "changed", name="weights"
    )
