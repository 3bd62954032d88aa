"""Symptoms of which weights the optimizers have, and of what their steps do."""

from collections import Counter

from torchrepro.diagnose.observer.facts import Facts, Moment
from torchrepro.diagnose.source_lines import is_never_stepped
from torchrepro.diagnose.symptoms.symptom import Sign, symptom
from torchrepro.diagnose.symptoms.weights import at_first_use, layer_of, left_out, owner, parameters

_MOSTLY_LOST, _HALF_LOST = 0.75, 0.5
_FEWEST_REBUILDS = 3
_FEWEST_STEPS = 10
"""Of a scheduler, after which any warm-up has begun."""


def _at_optimizer(facts: Facts, names: list[str]) -> Moment:
    return Moment(0, facts.optimizers[facts.steps[0].optimizer].built.place, names)


@symptom("optimizer_has_stale_weights", "Build the optimizer after the last change to the model.")
def optimizer_has_stale_weights(facts: Facts) -> Sign | None:
    running = {each.model for each in parameters(facts).values() if each.has_gradient}
    stale = [each for each in facts.weights.values() if each.is_held and each.model not in running]
    if not (names := left_out(facts)) or not stale or any(each.has_gradient for each in stale):
        return None
    text = "The optimizer holds weights that the model no longer uses, and lacks these, which took their place."
    return Sign(text, _at_optimizer(facts, names))


@symptom("hidden_from_optimizer", "Hold the layers in an nn.ModuleList or an nn.ModuleDict.")
def hidden_from_optimizer(facts: Facts) -> Sign | None:
    names = [name for name in left_out(facts) if facts.weights[name].model in facts.hidden]
    text = "These weights get gradients, but a plain list or dict keeps them out of parameters() and the optimizer."
    return Sign(text, at_first_use(facts, names), not _is_set_aside(facts, names)) if names else None


def _is_set_aside(facts: Facts, names: list[str]) -> bool:
    """They run in eval mode, as a teacher does, or other weights of their layers train, as with biases alone."""
    trained = {owner(name) for name, each in parameters(facts).items() if each.is_held}
    layers = [(owner(name), layer) for name in names if (layer := layer_of(facts, name))]
    return bool(layers) and all(name in trained or not layer.is_in_train_mode for name, layer in layers)


@symptom(
    "not_in_optimizer",
    "Give them to the optimizer or, if they should not train, call requires_grad_(False) on them.",
    ("optimizer_has_stale_weights", "layer_rebuilt"),
)
def not_in_optimizer(facts: Facts) -> Sign | None:
    """To leave out a backbone, most of a model, or another model is one way to freeze them."""
    names = [name for name in left_out(facts) if facts.weights[name].model not in facts.hidden]
    if not names:
        return None
    order = {name: number for number, name in enumerate(facts.layers)}
    held = {name: each for name, each in parameters(facts).items() if each.is_held and each.has_gradient}
    models, start = (
        {each.model for each in held.values()},
        min((order.get(owner(name), -1) for name in held), default=0),
    )
    later = [name for name in names if facts.weights[name].model in models and order.get(owner(name), -1) >= start]
    size, trained = sum(facts.weights[name].size for name in names), sum(each.size for each in held.values())
    # Whoever has frozen most of a model by its flags would have frozen these too.
    frozen = sum(each.size for each in parameters(facts).values() if each.model in models and not each.was_trainable)
    text = "These weights are trainable and get gradients, but no optimizer has them."
    is_certain = bool(later) and size <= max(2 * trained, frozen) and not _is_set_aside(facts, names)
    return Sign(text, _at_optimizer(facts, names), is_certain or not any(step.has_gradient for step in facts.steps))


@symptom("optimizer_not_stepped", "Call optimizer.step() after backward().", ("not_finite",))
def optimizer_not_stepped(facts: Facts) -> Sign | None:
    """Beside one that steps, an optimizer may be waiting for its turn."""
    stepped = {name for step in facts.steps for name in facts.optimizers[step.optimizer].names}
    names = [
        name
        for name, each in parameters(facts).items()
        if each.is_held and each.has_nonzero_gradient and each.moved_at is None and name not in stepped
    ]
    if not names or facts.backward_passes < 2 or facts.skipped_steps or not (facts.has_ended or facts.is_stopped):
        return None
    idle = next((each for each in facts.optimizers if not each.names), facts.optimizers[0])
    text = f"After {facts.backward_passes} backward passes, the optimizer of these weights has taken no step."
    return Sign(
        text, Moment(0, idle.built.place, names), is_certain=not facts.steps or is_never_stepped(idle.built.place)
    )


@symptom("optimizer_rebuilt", "Build the optimizer once, before the loop.")
def optimizer_rebuilt(facts: Facts) -> Sign | None:
    """To start afresh in each round, as federated learning does, may be meant."""
    steps, judged = Counter(step.optimizer for step in facts.steps), set(parameters(facts))
    fresh = {
        number: (each.built.place, *each.names)
        for number, each in enumerate(facts.optimizers)
        if each.has_momentum and not each.started_with_state and set(each.names) <= judged
    }
    for key, count in Counter(fresh.values()).most_common(1):
        if count >= _FEWEST_REBUILDS:
            numbers = [number for number, each in fresh.items() if each == key]
            at = Moment(facts.optimizers[numbers[1]].built.step, key[0], list(key[1:]))
            text = f"A new optimizer is built {count} times for the same weights, and each loses the momentum."
            return Sign(text, at, is_certain=all(steps[number] == 1 for number in numbers))
    return None


@symptom("module_flag_freezes_nothing", "Call requires_grad_(False) on the module.")
def module_flag_freezes_nothing(facts: Facts) -> Sign | None:
    names = [
        name
        for name, each in parameters(facts).items()
        if each.is_held and each.moved_at is not None and (layer := layer_of(facts, name)) and layer.is_flagged_frozen
    ]
    text = "requires_grad = False was set on a module, where it means nothing, so these weights still train."
    return Sign(text, at_first_use(facts, names)) if names else None


@symptom(
    "frozen_weight_moves",
    "Set its .grad to None when you freeze it, and edit it nowhere.",
    ("frozen_weight_shares_memory",),
)
def frozen_weight_moves(facts: Facts) -> Sign | None:
    """A copy that follows the model runs without grad, or is a model of its own."""
    judged = parameters(facts)
    for number, step in enumerate(facts.steps):
        if names := [name for name in step.frozen_moved if name in judged]:
            text = "These weights are frozen, but still have a .grad, and the step moves them."
            return Sign(text, Moment(number, step.place, names))
    trained = {each.model for each in parameters(facts).values() if each.is_held and each.has_gradient}
    moved = {
        name: each.moved_at
        for name, each in parameters(facts).items()
        if each.moved_at is not None and each.model in trained and not (each.was_trainable or each.has_gradient)
    }
    if names := [name for name in moved if (layer := layer_of(facts, name)) and layer.ran_with_grad]:
        at = Moment(moved[names[0]], at_first_use(facts, names).place, names)
        return Sign("These weights are frozen, and something other than the optimizer moves them.", at, False)
    return None


@symptom("frozen_weight_shares_memory", "Copy with clone() or copy.deepcopy(), and not by assigning .data.")
def frozen_weight_shares_memory(facts: Facts) -> Sign | None:
    judged = parameters(facts)
    for number, step in enumerate(facts.steps):
        if names := [name for name in step.frozen_aliases if name in judged]:
            text = "These weights are frozen, but share their memory with weights that train, and move with them."
            return Sign(text, Moment(number, step.place, names))
    return None


@symptom("update_rounded_away", "Keep the trainable weights in float32, and use autocast.", ("not_finite",))
def update_rounded_away(facts: Facts) -> Sign | None:
    """Another library's optimizer may carry over what is lost."""
    for number, optimizer in enumerate(facts.optimizers):
        share = optimizer.half_precision_unmoved / (optimizer.half_precision_elements or 1)
        steps = [step for step in facts.steps if step.optimizer == number]
        if share >= _HALF_LOST and steps:
            text = f"The updates are too small for weights of 16 bits: {share:.0%} of them never moved"
            at = Moment(0, steps[0].place, optimizer.half_precision_names)
            return Sign(f"{text}, at a rate of {steps[-1].rate:g}.", at, share >= _MOSTLY_LOST and optimizer.is_torchs)
    return None


@symptom(
    "step_changes_nothing",
    "Look at the learning rate, and at whether the loss depends on the optimizer's weights.",
    (
        *("no_backward", "no_gradient", "gradients_discarded", "optimizer_has_stale_weights", "update_rounded_away"),
        *("scheduler_not_stepped", "scheduler_on_other_optimizer", "all_labels_ignored", "not_finite"),
        *("checkpoint_without_gradient", "clipping_while_scaled", "not_in_optimizer"),
    ),
)
def step_changes_nothing(facts: Facts) -> Sign | None:
    """A rate that a scheduler or the loop has yet to raise is a warm-up."""
    for number, optimizer in enumerate(facts.optimizers):
        steps = [step for step in facts.steps if step.optimizer == number]
        if not steps or any(step.has_moved for step in steps):
            continue
        rate, has_gradient = steps[0].rate, any(step.has_gradient for step in steps)
        is_stuck = any(each.optimizer == number and each.steps >= _FEWEST_STEPS for each in facts.schedulers)
        is_warming_up = any(step.rate != rate or (step.rate < step.full_rate and not is_stuck) for step in steps)
        is_idle = not has_gradient and any(step.has_moved for step in facts.steps)
        if not (is_warming_up or is_idle or (not rate and len(steps) < 3)):
            cause = f"the learning rate is {rate:g}" if has_gradient else "it has no gradient but zeros"
            at = Moment(facts.steps.index(steps[0]), steps[0].place, optimizer.names)
            # A reward may be yet to come, and a rate of zero is one way to freeze a part.
            is_waiting = not has_gradient and any(each.has_gradient for each in facts.weights.values())
            is_certain = not (is_waiting and "trl" in facts.libraries) and not any(s.has_moved for s in facts.steps)
            return Sign(f"No step of {optimizer.kind} changes any weight: {cause}.", at, is_certain)
    return None
