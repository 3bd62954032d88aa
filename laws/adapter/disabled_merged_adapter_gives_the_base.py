"""disable_adapter() gives the base model even if the adapter was merged, and the adapter acts again afterwards."""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.adapter_checks import check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    require(not subject.edits_base, "the options ask to change the base weights")
    model = subject.mergeable()
    adapted = subject.output(model)

    model.merge_adapter()
    with model.disable_adapter():
        disabled = subject.output(model)

    check_output(disabled, subject.output(subject.plain()), name="disabled")
    check_output(subject.output(model), adapted, name="enabled_again")
