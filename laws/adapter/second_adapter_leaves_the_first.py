"""Two adapters on one model each give what they give alone, through adding, loading, switching and deleting."""

from __future__ import annotations

from laws.references.adapter_checks import check_none, check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    second = subject.save_sibling("sibling")
    model = subject.trained()
    first = subject.output(model)

    model.add_adapter("unused", subject.config())
    model.load_adapter("sibling", "other")
    check_output(subject.output(model), first, name="after_adding")

    model.set_adapter("other")
    check_output(subject.output(model), second, name="switched")
    model.set_adapter("default")
    check_output(subject.output(model), first, name="switched_back")

    model.delete_adapter("other")
    check_output(subject.output(model), first, name="after_deleting")
    check_none([name for name in model.state_dict() if "other" in name.split(".")], "remain", name="deleted")
