"""Note what torch's loss functions are given, and look for a broadcast in a loss that is written by hand."""

from __future__ import annotations

import inspect
from typing import Any, Iterator

import torch

from .facts import Facts, Loss
from .places import now
from .tensors import dense

_ROWS_SEEN = 64
_FEWEST_LABELS = 4
_DEPTH_OF_LOSS = 8
"""How many operations may lie between a subtraction and the loss that it is part of."""


class Losses:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: dict[tuple[str, str], Loss] = {}
        self._shifted_labels: Any = None

    def begin_pass(self, keywords: dict[str, Any]) -> None:
        """Keep a language model's first row of labels, if the caller has already shifted it."""
        ids, labels = dense(keywords.get("input_ids")), dense(keywords.get("labels"))
        self._shifted_labels = None
        if ids is not None and labels is not None and ids.dim() == 2 and ids.shape == labels.shape and len(ids):
            ids, labels = ids[0].cpu(), labels[0].cpu()
            has_label = labels[:-1] != -100
            is_next, is_same = (labels[:-1] == ids[1:])[has_label], (labels[:-1] == ids[:-1])[has_label]
            if len(is_next) >= _FEWEST_LABELS and is_next.all() and not is_same.all():
                self._shifted_labels = labels

    def note_call(self, function: Any, args: Any, kwargs: Any, result: Any) -> bool:
        """Whether there is anything new."""
        bound = inspect.signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        given = bound.arguments
        source, values, target = given.get("input"), dense(given.get("input")), dense(given.get("target"))
        if values is None or target is None or not values.numel() or dense(result) is None:
            return False
        self._facts.circumstances["loss_has_graph"] = result.requires_grad
        name, at = function.__name__, now(self._facts)
        if (name, at.place) not in self._known:
            self._known[name, at.place] = Loss(name, at, list(values.shape), list(target.shape), not result.dim())
            self._facts.losses.append(self._known[name, at.place])
        loss = self._known[name, at.place]
        loss.calls += 1
        if name == "cross_entropy" and self._shifted_labels is not None:
            wanted = self._shifted_labels[1:]
            if target.reshape(-1)[: len(wanted)].tolist() == wanted.tolist():
                self._facts.labels_shifted_twice = self._facts.labels_shifted_twice or at
        if name == "binary_cross_entropy_with_logits":
            loss.given_probabilities += _made_by(source) == "Sigmoid"
        if name in ("cross_entropy", "nll_loss", "kl_div"):
            rows = values[:_ROWS_SEEN].float()
            loss.given_probabilities += _made_by(source) == "Softmax" or _are_probabilities(rows)
            loss.given_positive_values += bool((rows > 1e-3).any())
            if "ignore_index" in given and bool((target == given["ignore_index"]).all()):
                loss.without_labels += 1
                loss.first_without_labels = at.step if loss.first_without_labels is None else loss.first_without_labels
        return loss.calls == 1

    def before_backward(self, roots: list[Any]) -> None:
        if self._facts.backward_passes == 0 and any(_has_outer_difference(root.grad_fn) for root in roots):
            self._facts.outer_difference = now(self._facts)


def _are_probabilities(rows: Any) -> bool:
    if not rows.dim() or bool((rows < 0).any()):
        return False
    axes = {min(1, rows.dim() - 1), rows.dim() - 1}
    return any(rows.shape[axis] > 1 and bool(((rows.sum(axis) - 1).abs() < 0.01).all()) for axis in axes)


def _kind(node: Any) -> str:
    return type(node).__name__.partition("Backward")[0]


def _inputs(node: Any) -> list[Any]:
    return [each for each, _ in getattr(node, "next_functions", ()) if each is not None]


def _made_by(tensor: Any) -> str:
    """The last operation that changed its values."""
    node = tensor.grad_fn
    while _kind(node) in ("View", "UnsafeView", "ReshapeAlias", "Squeeze", "Unsqueeze", "ToCopy", "Select", "Slice"):
        node = _inputs(node)[0]
    return _kind(node)


def _shape(node: Any) -> list[int]:
    """Of the tensor that it made. Old releases of torch do not tell."""
    outputs: Any = getattr(node, "_input_metadata", ())
    return list(outputs[0].shape) if len(outputs) == 1 else []


def _has_outer_difference(root: Any) -> bool:
    """The mean or the sum of a squared or absolute difference, whose one side is constant."""
    for total in (each for each in _near(root, _DEPTH_OF_LOSS) if _kind(each) in ("Mean", "Sum") and not _shape(each)):
        for difference in _distances(total, _DEPTH_OF_LOSS):
            shape, operand = _shape(difference), _shape(_inputs(difference)[0])
            if len(shape) == 2 and shape[0] == shape[1] > 1 and operand in ([shape[0]], [shape[0], 1]):
                return True
    return False


def _distances(node: Any, depth: int) -> Iterator[Any]:
    """The subtractions of a constant that reach this node squared or as absolute values, and perhaps scaled."""
    for each in _inputs(node) if depth else ():
        inputs = _inputs(each)
        if _kind(each) in ("Pow", "Abs") or (_kind(each) == "Mul" and len(inputs) == 2 and inputs[0] is inputs[1]):
            yield from (one for one in inputs if _kind(one) == "Sub" and len(_inputs(one)) == 1)
        elif _kind(each) in ("Mul", "Div") and len(inputs) == 1:
            yield from _distances(each, depth - 1)


def _near(node: Any, depth: int) -> Iterator[Any]:
    if node is not None and depth:
        yield node
        for each in _inputs(node):
            yield from _near(each, depth - 1)


def leaves_of(roots: list[Any]) -> list[Any]:
    """The tensors into which a backward pass from these would put gradients."""
    queue = [root.grad_fn for root in roots if root.grad_fn is not None]
    seen = set(queue)
    for node in queue:
        new = [each for each in _inputs(node) if each not in seen]
        seen.update(new)
        queue += new
    return [node.variable for node in queue if isinstance(getattr(node, "variable", None), torch.Tensor)]
