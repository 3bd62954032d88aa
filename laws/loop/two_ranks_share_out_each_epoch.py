"""Between them, two ranks see each row once an epoch. Only their last batches may be filled up with repeats."""

from __future__ import annotations

from fixtures.ranks import on_two_ranks
from laws.references.loop_checks import check_epochs
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    # The rows run out in the first rank's batch, in the second's, and between the two.
    plans = [subject.planned(ranks=2, rows=rows) for rows in (19, 23, 20)]
    plans.append(subject.planned(ranks=2, rows=21, **subject.where_possible(drop_last=True)))
    ranks = on_two_ranks(lambda rank: [subject.run(plan) for plan in plans])
    for plan, *records in zip(plans, *ranks):
        check_epochs(plan, records)
