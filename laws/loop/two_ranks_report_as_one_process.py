"""Each of two ranks logs and evaluates what one process would, and counts no row that only fills up a batch."""

from __future__ import annotations

from fixtures.ranks import on_two_ranks
from laws.references.loop_checks import check_evaluations, check_logs, checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    options = {"ranks": 2, "rows": 24, "batch_size": 4, "accumulation": 1, "drop_last": False, "evaluate_every": 3}
    even, uneven = subject.planned(held_out=16, log_every=3, **options), subject.planned(held_out=14, **options)
    evenly, unevenly = zip(*on_two_ranks(lambda rank: (subject.run(even), subject.run(uneven))))

    steps = checked_steps(subject, even, evenly)
    for rank in evenly:
        check_evaluations(subject, even, rank, steps, name="evaluated_loss")
    check_logs(even, evenly[0], steps)
    check_evaluations(subject, uneven, unevenly[0], checked_steps(subject, uneven, unevenly), name="uneven_loss")
