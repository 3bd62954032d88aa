"""Mixed precision computes in 16 bits, keeps the weights in 32, and ends close to exact training."""

from __future__ import annotations

from fixtures.checks import check_equal
from laws.references.loop_checks import checked_steps
from laws.subjects.loop import Loop


def law(subject: Loop) -> None:
    plan = subject.planned(mixed_precision=True, **subject.where_possible(accumulation=2))
    run = subject.run(plan)
    checked_steps(subject, plan, [run], tolerance=0.06)
    check_equal({dtype[-2:] for dtype in run.dtypes}, like=lambda: {"16"}, name="computed_bits")
    check_equal({str(weight.dtype)[-2:] for weight in run.weights.values()}, like=lambda: {"32"}, name="stored_bits")
