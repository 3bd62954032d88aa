"""A loaded adapter is frozen and in eval mode. With is_trainable, just the weights that trained before train again."""

from __future__ import annotations

from peft import PeftModel

from laws.references.adapter_checks import check_none
from laws.subjects.adapter import Adapter, trainable


def law(subject: Adapter) -> None:
    model = subject.trained()
    model.save_pretrained("adapter")

    resumed = PeftModel.from_pretrained(subject.plain(), "adapter", is_trainable=True)
    check_none(sorted(set(trainable(resumed)) ^ set(trainable(model))), "changed requires_grad", name="resumed")

    frozen = PeftModel.from_pretrained(subject.plain().train(), "adapter")
    check_none([name for name, layer in frozen.named_modules() if layer.training], "is in train mode", name="mode")
    check_none(list(trainable(frozen)), "would train", name="frozen")
