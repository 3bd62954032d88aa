"""Symptoms of the forward pass."""

import itertools

from torchrepro.diagnose.observer.facts import Facts, Moment
from torchrepro.diagnose.symptoms.symptom import Sign, symptom
from torchrepro.diagnose.symptoms.weights import owner

_FEWEST_STEPS = 5


def _began_with_a_validation(facts: Facts) -> bool:
    """A rollout or a reference pass comes again and again."""
    return facts.evaluations == [0] and len(facts.steps) >= _FEWEST_STEPS


@symptom("training_in_eval_mode", "Call model.train() before training, and after every validation.")
def training_in_eval_mode(facts: Facts) -> Sign | None:
    """To train without dropout from the start may be a choice."""
    in_train_mode, first = set(), None
    for number, part, mode in ((n, *pair) for n, step in enumerate(facts.steps) for pair in step.modes.items()):
        at = Moment(number, mode.place, mode.unmeasured_norms or mode.switched_off)
        if not mode.is_eval:
            in_train_mode.add(part)
        elif mode.switched_off and part in in_train_mode:
            return Sign("The model trained in train mode, and from this step on it trains in eval mode.", at)
        elif mode.switched_off and not number and _began_with_a_validation(facts):
            return Sign("The model was evaluated first, and from this step on it trains in eval mode.", at)
        elif mode.unmeasured_norms:
            return Sign("The model trains in eval mode, so its batch norm has no statistics to go by.", at)
        elif mode.switched_off and not first:
            first = Sign("The model trains in eval mode, so any dropout is off and any batch norm is fixed.", at, False)
    return first


@symptom("evaluation_in_train_mode", "Call model.eval() before evaluating.")
def evaluation_in_train_mode(facts: Facts) -> Sign | None:
    """What comes with most steps is a part of the training, as a GAN's fakes are."""
    seen = facts.predictions_in_train_mode
    if not seen or len(seen) > max(1, len(facts.steps) / 3):
        return None
    text = "The model runs under no_grad in train mode, so dropout is on and batch norm learns from this data."
    return Sign(text, seen[0], is_certain=False)


@symptom("batch_read_as_sequence", "Build it with batch_first=True.")
def batch_read_as_sequence(facts: Facts) -> Sign | None:
    """The targets show which dimension is the batch."""
    targets = [each.target_shape for each in facts.losses]
    for layer in (each for each in facts.layers.values() if each.is_sequence_first and len(each.input_shape) == 3):
        steps, rows, _ = layer.input_shape
        by_step = [shape for shape in targets if len(shape) < 3 and shape[:1] == [steps] and shape[1:] != [rows]]
        if 1 < rows != steps > 1 and by_step and not any(rows in shape[:2] for shape in targets):
            text = f"{layer.kind} reads {tuple(layer.input_shape)} as {steps} time steps of {rows} rows"
            return Sign(f"{text}, but the loss has {steps} targets.", layer.first)
    return None


@symptom("layer_rebuilt", "Build the layer once, in __init__.")
def layer_rebuilt(facts: Facts) -> Sign | None:
    """A copy for an inner loop has an optimizer of its own, or is differentiated by hand."""
    if not facts.rebuilt_layer or facts.circumstances["autograd_grad"] or len(facts.optimizers) > 2:
        return None
    return Sign("A layer is built anew in every pass, with random weights that never train.", facts.rebuilt_layer)


@symptom("graphs_kept", "Keep loss.detach() or loss.item(), and evaluate under no_grad.")
def graphs_kept(facts: Facts) -> Sign | None:
    text = "The graphs of several passes stay in memory, and no backward pass uses them."
    return Sign(text, facts.kept_graphs, is_certain=False) if facts.kept_graphs else None


@symptom("frozen_statistics_move", "Call eval() on the frozen part after each model.train().")
def frozen_statistics_move(facts: Facts) -> Sign | None:
    """A copy that follows the model, as MoCo's does, is not frozen. A norm between layers that train may be meant."""
    followers = {
        owner(name) for name, each in facts.weights.items() if not each.is_buffer and each.moved_at is not None
    }
    found = [
        (name, layer.statistics_updated, (before is not layer and not before.ran_trainable) or bool(facts.adapters))
        for (_, before), (name, layer) in itertools.pairwise([*list(facts.layers.items())[:1], *facts.layers.items()])
        if layer.statistics_updated and not layer.ran_trainable and name not in followers
    ]
    if not found or not any(each.ran_trainable for each in facts.layers.values()):
        return None
    at = Moment(found[0][1].step, found[0][1].place, [name for name, _, _ in found])
    text = "A frozen batch norm is in train mode, so its running statistics move, and the frozen features with them."
    return Sign(text, at, is_certain=any(is_in_frozen_part for _, _, is_in_frozen_part in found))


@symptom("statistics_counted_twice", "Keep the norm outside the checkpoint.")
def statistics_counted_twice(facts: Facts) -> Sign | None:
    twice = {name: at for name, each in facts.layers.items() if (at := each.statistics_updated_in_backward)}
    for at in twice.values():
        text = "Checkpointing runs a batch norm again, so its running statistics count every batch twice."
        return Sign(text, Moment(at.step, at.place, list(twice)), is_certain=False)
    return None
