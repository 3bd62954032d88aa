"""Questions about the table of weights that several symptoms ask."""

from collections.abc import Iterable

from torchrepro.diagnose.observer.facts import Facts, Layer, Moment, Weight


def flattening_wrappers(facts: Facts) -> list[str]:
    """These keep the weights and gradients elsewhere than in the model's parameters."""
    return [each for each in facts.wrappers if each in ("FSDP", "DeepSpeed")]


def parameters(facts: Facts) -> dict[str, Weight]:
    """Those of the models, if they can be judged."""
    if flattening_wrappers(facts):
        return {}
    return {name: each for name, each in facts.weights.items() if each.model is not None and not each.is_buffer}


def without_gradient(facts: Facts) -> list[str]:
    """Trainable, and yet never given a gradient nor moved in another way."""
    return [
        name
        for name, each in parameters(facts).items()
        if each.was_trainable and not each.has_gradient and each.moved_at is None
    ]


def left_out(facts: Facts) -> list[str]:
    """They get gradients, no optimizer has them, and nothing else moves them."""
    return [
        name
        for name, each in parameters(facts).items()
        if facts.steps and each.has_nonzero_gradient and not each.is_held and each.moved_at is None
    ]


def owner(weight: str) -> str:
    return weight.rpartition(".")[0]


def layer_of(facts: Facts, weight: str) -> Layer | None:
    return facts.layers.get(owner(weight))


def at_first_use(facts: Facts, weights: Iterable[str]) -> Moment:
    """Where the first of them runs."""
    names = list(weights)
    layer = next(filter(None, (layer_of(facts, name) for name in names)), None)
    first = layer.first if layer else facts.first_backward or Moment(0, "")
    return Moment(first.step, first.place, names)
