"""An adapter's dropout acts in train mode. Where it drops inputs, it drops those of the adapter and not of the base."""

from __future__ import annotations

import torch

from fixtures.evidence import require
from laws.references.adapter_checks import check_none, check_output
from laws.subjects.adapter import Adapter


def law(subject: Adapter) -> None:
    rates = {key: rate for key, rate in subject.options.items() if key.endswith("dropout")}
    require(rates, "the adapter has no dropout")
    require(subject.base.task is None, "the input of the model is not that of its first adapted layer")
    model = subject.trained()
    steady = subject.output(model)

    torch.manual_seed(0)
    model.train()
    varies = any((subject.output(model) - steady).norm() > 1e-3 * steady.norm() for _ in range(20))
    check_none([] if varies else list(rates), "has no effect", name="dropout")

    # The others drop a whole adapter, rows of its update, blocks of a rotation, or the input of one term of two.
    if subject.method not in ("LOHA", "LOKR", "OFT", "BOFT", "DEFT", "PVERA", "SUPERTUNING"):
        first, x = subject.base.layers[0], next(iter(subject.inputs().values()))
        layer, base = model.base_model.model.get_submodule(first), subject.plain().get_submodule(first)
        torch.manual_seed(1)
        output = layer(x)
        torch.manual_seed(1)
        dropped = torch.nn.functional.dropout(x, *rates.values())
        check_output(output, base(x) + layer.eval()(dropped) - base(dropped), name="placement")
