"""Inside disable_adapter() the model is the base model. After it, the adapter acts and trains as before."""

from __future__ import annotations

from fixtures.evidence import require
from laws.references.adapter_checks import check_none, check_output
from laws.subjects.adapter import Adapter, trainable


def law(subject: Adapter) -> None:
    require(not subject.edits_base, "the options ask to change the base weights")
    model = subject.trained()
    adapted, names = subject.output(model), list(trainable(model))

    with model.disable_adapter():
        disabled = subject.output(model)

    check_output(disabled, subject.output(subject.plain()), name="disabled")
    check_output(subject.output(model), adapted, name="enabled_again")
    check_none(sorted(set(names) ^ set(trainable(model))), "changed requires_grad", name="trainable")
