"""A run stops when its patience is spent on scores that gain too little, and ends with the best score's weights."""

from __future__ import annotations

from dataclasses import replace

from fixtures.checks import check_equal, check_weights
from laws.references.hand_written_loop import model_with, steps_by_hand
from laws.subjects.loop import Loop

# The third is worse, the fourth a clear gain, the fifth the best by too little, and the sixth ends the run.
STALLING_SCORES = (0.9, 0.7, 0.8, 0.5, 0.48, 0.6, 0.1, 0.1)


def law(subject: Loop) -> None:
    stopping = {"scores": STALLING_SCORES, "patience": 2, "least_gain": 0.05}
    plan = subject.planned(rows=8, epochs=8, evaluate_every=2, accumulation=1, schedule=None, **stopping)
    run = subject.run(plan)

    check_equal(len(run.batches), like=lambda: 6 * 2, name="batches")
    best = steps_by_hand(subject, replace(plan, epochs=5), [run])[-1]
    check_weights(run.weights, like=lambda: model_with(subject, best.weights))
