"""Checks that several loop laws share."""

from __future__ import annotations

from collections import Counter
from typing import Sequence

from fixtures.checks import TOLERANCE, check_equal, check_values, check_weights
from fixtures.evidence import check, require
from laws.references.hand_written_loop import HandStep, loss_by_hand, model_with, steps_by_hand, window_sizes
from laws.subjects.loop import Loop, Record
from laws.subjects.loop_plan import Plan
from laws.subjects.loop_task import stacked


def checked_steps(subject: Loop, plan: Plan, ranks: Sequence[Record], tolerance: float = TOLERANCE) -> list[HandStep]:
    """Check that each rank took the planned steps and ended where hand-written ones do. Return those."""
    for rank in ranks:
        check_equal(len(rank.batches), like=lambda: sum(window_sizes(plan)), name="batches")
    steps = steps_by_hand(subject, plan, ranks)
    for rank in ranks:
        check_weights(rank.weights, like=lambda: model_with(subject, steps[-1].weights), tolerance=tolerance)
    return steps


def check_same_weights(subject: Loop, run: Record, like: Record, name: str = "weights") -> None:
    check_weights(run.weights, like=lambda: model_with(subject, like.weights), name=name)


def check_resumed(subject: Loop, plan: Plan, resumed: Record, unbroken: Record, name: str) -> None:
    """The checks go by that name, which says what the resumed run had to get right."""
    done = sum(window_sizes(plan)[: plan.save_at])
    check_equal(resumed.batches, like=lambda: unbroken.batches[done:], name=name)
    check_same_weights(subject, resumed, like=unbroken, name=name)
    reports, expected = _reports_after(plan.save_at, resumed), _reports_after(plan.save_at, unbroken)
    if expected:
        check_equal(list(reports), like=lambda: list(expected), name=f"{name}_reports")
        check_numbers(list(reports.values()), like=list(expected.values()), name=f"{name}_reports")


def _reports_after(step: int, run: Record) -> dict[str, float]:
    logged = {f"log at {end}": entry["loss"] for end, entry in run.logs.items() if end > step and "loss" in entry}
    return {**logged, **{f"evaluation at {end}": loss for end, loss in run.evaluations if end > step}}


@check
def check_numbers(numbers: Sequence[float], like: Sequence[float]) -> str | None:
    require(any(like), "every number of the reference is zero")
    if len(numbers) == len(like) and all(abs(got - want) <= 1e-4 * abs(want) for got, want in zip(numbers, like)):
        return None
    return f"{[round(number, 5) for number in numbers]}, where it should be {[round(number, 5) for number in like]}"


def check_logs(plan: Plan, run: Record, steps: Sequence[HandStep]) -> None:
    ends = list(range(plan.log_every, plan.steps + 1, plan.log_every))
    check_equal(sorted(run.logs), like=lambda: ends, name="logged_steps")
    means = [sum(step.loss for step in steps[end - plan.log_every : end]) / plan.log_every for end in ends]
    check_numbers([run.logs[end]["loss"] for end in ends], like=means, name="logged_loss")
    if run.mean_loss is not None:
        check_numbers([run.mean_loss], like=[sum(means) / len(means)], name="mean_loss")
    for key in ("gradient_norm", "rate"):
        if key in run.logs[ends[0]]:
            expected = [getattr(steps[end - 1], key) for end in ends]
            check_numbers([run.logs[end][key] for end in ends], like=expected, name=f"logged_{key}")


def check_evaluations(subject: Loop, plan: Plan, run: Record, steps: Sequence[HandStep], name: str) -> None:
    ends, rows = list(range(plan.evaluate_every, plan.steps + 1, plan.evaluate_every)), subject.held_out(plan)
    check_equal([end for end, _ in run.evaluations], like=lambda: ends, name="evaluated_steps")
    models = [model_with(subject, steps[end - 1].weights) for end in ends]
    if run.predictions is not None:
        logits = models[-1](input_ids=stacked(rows)["input_ids"])["logits"]
        check_values(run.predictions, like=lambda: logits[:, 0], name="predictions")
    if run.labels is not None:
        check_values(run.labels[:, 1:], like=lambda: stacked(rows)["labels"][:, 1:], name="labels")
    losses = [loss_by_hand(subject, model, rows, plan.smoothing).item() for model in models]
    check_numbers([loss for _, loss in run.evaluations], like=losses, name=name)


@check
def check_epochs(plan: Plan, ranks: Sequence[Record]) -> str | None:
    """Every rank has the planned batches. Rows come twice only to fill up the last ones, on several ranks."""
    length, full = plan.batches_an_epoch, plan.rows // (plan.batch_size * plan.ranks)
    for rank in ranks:
        if len(rank.batches) != plan.epochs * length:
            return f"{len(rank.batches)} batches in {plan.epochs} epochs of {length}"
    orders = []
    for epoch in range(plan.epochs):
        batches = [rank.batches[epoch * length + index] for index in range(length) for rank in ranks]
        sizes, order = [len(batch) for batch in batches], [number for batch in batches for number in batch]
        if max(sizes) > plan.batch_size or min(sizes[: full * plan.ranks]) < plan.batch_size:
            return f"epoch {epoch} has batches of {sizes} rows, not of {plan.batch_size}"
        filled_up = plan.ranks > 1 and length > full
        counts = Counter(order[: full * plan.ranks * plan.batch_size] if filled_up else order)
        if max(counts.values()) > 1:
            return f"epoch {epoch} repeats the rows {sorted(number for number in counts if counts[number] > 1)}"
        if not plan.drop_last and len(set(order)) < plan.rows:
            return f"epoch {epoch} leaves out the rows {sorted(set(range(plan.rows)) - set(order))}"
        if plan.shuffle and order in orders:
            return f"epoch {epoch} has the order of epoch {orders.index(order)}"
        if not plan.shuffle and plan.ranks == 1 and order != list(range(len(order))):
            return f"epoch {epoch} is not shuffled, and has the order {order}"
        orders.append(order)
    return None
