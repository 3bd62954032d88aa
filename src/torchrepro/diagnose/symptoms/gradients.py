"""Symptoms of the backward pass, and of what becomes of its gradients."""

import itertools

from torchrepro.diagnose.observer.facts import Facts, Moment
from torchrepro.diagnose.symptoms.symptom import Sign, symptom
from torchrepro.diagnose.symptoms.weights import at_first_use, layer_of, owner, parameters, without_gradient

_FEWEST_STEPS = 5
"""A layer that starts at zero keeps the gradient from the one before it until the first real step."""


@symptom("no_backward", "Call backward() on the loss, and then the optimizer's step().")
def no_backward(facts: Facts) -> Sign | None:
    has_gradients = (
        facts.first_backward or facts.circumstances["autograd_grad"] or any(each.has_gradient for each in facts.steps)
    )
    if has_gradients or not facts.training_pass or not (facts.steps or (facts.losses and facts.has_ended)):
        return None
    return Sign("There is an optimizer and a forward pass, but backward() is never called.", facts.training_pass)


@symptom(
    "no_gradient",
    "Look for detach(), .data, .numpy() or torch.tensor() after it. If it should not train, freeze it.",
    ("optimizer_has_stale_weights", "checkpoint_without_gradient", "unfrozen_after_forward"),
)
def no_gradient(facts: Facts) -> Sign | None:
    """A head that the loss leaves out is healthy. Here the values go on to the loss, and the graph does not."""
    idle = [name for name in without_gradient(facts) if facts.weights[name].is_held and layer_of(facts, name)]
    if not (idle and facts.backward_passes):
        return None
    if not any(each.has_gradient for each in facts.weights.values()) and facts.first_backward:
        at = Moment(facts.first_backward.step, facts.first_backward.place, idle)
        return Sign("No weight gets a gradient: the loss is cut off from the model.", at)
    for optimizer in (each for each in facts.optimizers if each.names and set(each.names) <= set(idle)):
        if all(facts.layers[owner(name)].ran_with_grad for name in optimizer.names):
            text = f"These weights run, and {optimizer.kind} steps for them, but no loss gives them a gradient."
            return Sign(text, at_first_use(facts, optimizer.names))
    trained, cut_off = {owner(name) for name, each in facts.weights.items() if each.has_gradient}, set(map(owner, idle))
    layers = list(facts.layers.items())
    for position, ((last, before), (name, after)) in enumerate(itertools.pairwise(layers), start=1):
        if not (last in cut_off and name in trained and after.has_cut_input):
            continue
        run = {each for each, _ in itertools.takewhile(lambda pair: pair[0] not in trained, layers[position - 1 :: -1])}
        names = [each for each in idle if owner(each) in run]
        at = Moment(after.first.step, after.first.place, names)
        if after.follows_the_last and before.ran_with_grad:
            return Sign(f"The graph is cut between {last} and {name}, so what lies before never trains.", at)
        if after.follows_the_last or len(run) == position:
            how = "is cut off from the loss" if before.ran_with_grad else "runs under no_grad"
            return Sign(f"{last} is in the optimizer, but {how} and never trains.", at, is_certain=False)
    return None


@symptom("checkpoint_without_gradient", "Pass use_reentrant=False, or make the checkpoint's input require grad.")
def checkpoint_without_gradient(facts: Facts) -> Sign | None:
    names = [
        name
        for name in without_gradient(facts)
        if (layer := layer_of(facts, name)) and layer.ran_in_checkpoint and not layer.ran_with_grad
    ]
    text = "These trainable weights get no gradient, because the backward pass never enters their checkpoint."
    return Sign(text, at_first_use(facts, names)) if names else None


@symptom("unfrozen_after_forward", "Unfreeze before the forward pass.")
def unfrozen_after_forward(facts: Facts) -> Sign | None:
    names = [
        name
        for name in without_gradient(facts)
        if (layer := layer_of(facts, name)) and layer.ran_with_grad and not layer.ran_trainable
    ]
    text = "These weights are frozen in the forward pass and trainable in the backward pass, so they get no gradient."
    return Sign(text, at_first_use(facts, names)) if names else None


@symptom("adapter_bypassed", "Adapt a layer that is called.")
def adapter_bypassed(facts: Facts) -> Sign | None:
    ran = [layer for layer in (facts.adapters.bypassed if facts.adapters else ()) if owner(layer) in facts.layers]
    names = [name for name in without_gradient(facts) if name.startswith(tuple(f"{layer}." for layer in ran))]
    if not names:
        return None
    at = facts.layers[owner(ran[0])].first
    text = "MultiheadAttention reads the weight of out_proj and never calls it, so its adapter gets no gradient."
    return Sign(text, Moment(at.step, at.place, names))


@symptom(
    "zero_gradient",
    "Look for a start from all zeros, or for round, sign or a dead activation after it.",
    ("all_labels_ignored", "not_finite", "step_changes_nothing"),
)
def zero_gradient(facts: Facts) -> Sign | None:
    """An expert that gets no token has no rows, and a bias may have no effect."""
    zero = {name for name, each in parameters(facts).items() if each.has_gradient and not each.has_nonzero_gradient}
    names = [
        name
        for name in facts.weights
        if name in zero and name.endswith("weight") and (layer := layer_of(facts, name)) and layer.had_rows
    ]
    if not names or facts.is_sharded or sum(step.has_moved for step in facts.steps) < _FEWEST_STEPS:
        return None
    is_total = not any(each.has_nonzero_gradient for name, each in facts.weights.items() if not name.endswith("bias"))
    return Sign("The gradient of these weights is exactly zero in every step.", at_first_use(facts, names), is_total)


@symptom("gradients_not_cleared", "Call optimizer.zero_grad() after each step.")
def gradients_not_cleared(facts: Facts) -> Sign | None:
    judged = parameters(facts)
    for number, step in enumerate(facts.steps):
        if names := [name for name in step.uncleared if name in judged or not facts.wrappers]:
            text = "Gradients that an earlier step applied were not cleared, so this step applies them again."
            return Sign(text, Moment(number, step.place, names))
    return None


@symptom("gradients_discarded", "Call zero_grad() after step(), and not between backward() and step().")
def gradients_discarded(facts: Facts) -> Sign | None:
    """A trial pass, or the rest of an epoch, may be dropped now and then."""
    lost = facts.discarded
    is_regular = len(lost) >= max(2, len(facts.steps) / 2) or (lost and not facts.steps[0].has_gradient)
    if not is_regular or (facts.wrappers and not parameters(facts)):
        return None
    # Another call of backward than the one that counts may be there only to measure something.
    is_certain = any(not step.has_gradient or step.backward_place == lost[0].place for step in facts.steps[:2])
    return Sign("The gradients of this backward pass are cleared before any step applies them.", lost[0], is_certain)


@symptom(
    "clipping_sees_nothing",
    "Clip model.parameters() between backward() and step().",
    ("gradients_discarded", "optimizer_has_stale_weights", "not_finite"),
)
def clipping_sees_nothing(facts: Facts) -> Sign | None:
    if facts.backward_passes and any(each.has_nonzero_gradient for each in parameters(facts).values()):
        for clipping in facts.clippings:
            if not clipping.calls_in_time:
                return Sign("This call never comes between backward() and step(), so it has no effect.", clipping.first)
            if all(each.empty_calls >= max(1, each.calls_in_time - 1) for each in facts.clippings):
                return Sign("This call gets no gradient to clip, as from a generator that is used up.", clipping.first)
    return None


@symptom("clipping_while_scaled", "Call scaler.unscale_(optimizer) before clipping.")
def clipping_while_scaled(facts: Facts) -> Sign | None:
    for clipping in (each for each in facts.clippings if each.scale > 1):
        text = f"Gradients are clipped while a GradScaler has them {clipping.scale:g} times too large"
        return Sign(f"{text}, so the step gets almost nothing.", clipping.first)
    return None
