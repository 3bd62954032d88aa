"""Two ranks end with the same weights: those of one process that saw the batches of both."""

from __future__ import annotations

from fixtures.checks import check_ranks_agree
from fixtures.ranks import on_two_ranks
from laws.references.loop_checks import checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    plan = subject.planned(ranks=2, rows=28, batch_size=2, **subject.where_possible(accumulation=3))
    ranks = on_two_ranks(lambda rank: subject.run(plan))
    check_ranks_agree([rank.weights for rank in ranks])
    checked_steps(subject, plan, ranks)
