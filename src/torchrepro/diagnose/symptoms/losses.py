"""Symptoms of the loss."""

import itertools
import math

from torchrepro.diagnose.observer.facts import Facts, Loss, Moment
from torchrepro.diagnose.symptoms.symptom import Sign, symptom

_BROADCASTING = ("mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss")


@symptom("loss_broadcasts", "Give the target the shape of the prediction.")
def loss_broadcasts(facts: Facts) -> Sign | None:
    """One target for all rows is a broadcast that is meant."""
    for loss in (each for each in facts.losses if each.function in _BROADCASTING):
        one, other = loss.input_shape, loss.target_shape
        both = [max(pair) for pair in itertools.zip_longest(one[::-1], other[::-1], fillvalue=1)][::-1]
        if math.prod(one) == math.prod(other) < math.prod(both):
            text = f"{loss.function} broadcasts {tuple(one)} and {tuple(other)} to {tuple(both)}"
            return Sign(f"{text}, so every prediction is compared with every target.", loss.first)
    text = "The loss subtracts a row from a column, so every prediction is compared with every target."
    return Sign(text, facts.outer_difference) if facts.outer_difference else None


@symptom("all_labels_ignored", "See what truncation and masking leave of the labels.")
def all_labels_ignored(facts: Facts) -> Sign | None:
    """A chunk or a task may well have no label in a batch, so long as the sum is right."""
    for loss in (each for each in facts.losses if each.first_without_labels is not None):
        at = Moment(loss.first_without_labels or 0, loss.first.place)
        if all(each.without_labels == each.calls for each in facts.losses):
            return Sign(f"Every label that {loss.function} gets is ignored, so there is nothing to learn.", at)
        if facts.not_finite and facts.not_finite.where in ("loss", "output") and facts.not_finite.at.step == at.step:
            return Sign(f"Every label of this batch is ignored, so {loss.function} averages over nothing.", at)
    return None


@symptom("labels_shifted_twice", "Pass the input ids themselves as labels.")
def labels_shifted_twice(facts: Facts) -> Sign | None:
    text = "The labels are already the next tokens, and the model shifts them again. It learns to skip a token."
    return Sign(text, facts.labels_shifted_twice) if facts.labels_shifted_twice else None


@symptom("activation_before_loss", "Give the loss what it expects, and leave the last activation to it.")
def activation_before_loss(facts: Facts) -> Sign | None:
    return next((Sign(text, loss.first) for loss in facts.losses if (text := _wrong_input(loss))), None)


def _wrong_input(loss: Loss) -> str | None:
    always = loss.given_probabilities == loss.calls
    if always and loss.function == "cross_entropy":
        return "cross_entropy gets probabilities, and applies softmax to them again."
    if always and loss.function == "binary_cross_entropy_with_logits":
        return "binary_cross_entropy_with_logits gets the output of a sigmoid, and applies another."
    if loss.function in ("nll_loss", "kl_div") and loss.is_reduced and loss.given_positive_values == loss.calls:
        return (
            f"{loss.function} expects log probabilities, and gets {'probabilities' if always else 'positive values'}."
        )
    return None


@symptom("not_finite", "Look at what goes into that place, and at the learning rate.", ("all_labels_ignored",))
def not_finite(facts: Facts) -> Sign | None:
    if not (found := facts.not_finite):
        return None
    first = found.at.names[0] if found.at.names else "the model"
    texts = {
        "input": f"An input of {first} is not finite, and so the loss is not.",
        "output": f"The output of {first} is the first value that is not finite, and the loss follows it.",
        "loss": "The loss is not finite, though the output of every layer is.",
        "gradient": f"The loss is finite, but the gradient of {first} is not.",
        "update": f"The gradients are finite, but after the step {first} is not.",
    }
    is_survived = len(facts.steps) > found.at.step and not found.has_reached_weights  # The loop guards against it.
    return Sign(texts[found.where], found.at, is_certain=not is_survived)
