"""A prepared loader tells accelerate which batch is its last, and how many samples of that round are not padding.

Accumulation steps the optimizer at that mark, and `gather_for_metrics` cuts the last round to that remainder.
"""

from __future__ import annotations

from typing import Any, Callable

from accelerate.state import GradientState

from fixtures.evidence import require
from laws.references.state_checks import check_same
from laws.subjects.loaders import Loader, indices_in


def law(subject: Loader) -> None:
    def second_epoch(build: Callable[[], Any]) -> Any:
        loader, state = build(), GradientState()
        list(loader)
        steps = [(indices_in([batch])[0], state.end_of_dataloader, state.remainder) for batch in loader]
        return (steps, state.in_dataloader) if hasattr(loader, "set_epoch") else None

    for size, ranks in subject.on_each_rank(second_epoch).items():
        require(all(ranks), "this loader is not prepared")
        for steps, still_active in ranks:
            marks = [is_last for _, is_last, _ in steps]
            check_same(marks, [step is steps[-1] for step in steps], f"marks for {size} samples", name="last_batch")
            check_same(still_active, False, f"active after its {size} samples", name="released")
        if subject.tail == "padded" and subject.counts_padding:
            together = list(zip(*(steps for steps, _ in ranks)))
            *rounds, last = [[index for batch, _, _ in step for index in batch] for step in together]
            _, _, remainder = together[-1][0]
            gathered = [index for one in rounds for index in one] + (last[:remainder] if remainder > 0 else last)
            check_same(sorted(gathered), list(range(size)), "gathered without the padding", name="remainder")
