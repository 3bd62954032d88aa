"""Symptoms of how the model was put together."""

import difflib

from torchrepro.diagnose.observer.facts import Facts, Moment
from torchrepro.diagnose.symptoms.symptom import Sign, symptom

_MISSPELT = 0.9
"""How alike two names must be. q_proj and k_proj are not."""


@symptom("nothing_loaded", "Rename the keys to the model's own, and load with strict=True.")
def nothing_loaded(facts: Facts) -> Sign | None:
    """One state may be offered to several models."""
    for load in (each for each in facts.loads if not (each.matched or set(each.given[:1]) & set(facts.loaded_states))):
        given = f"has keys such as {load.given[0]}" if load.given else "is empty"
        return Sign(f"load_state_dict loads nothing. The state {given}, and the model wants {load.wanted[0]}.", load.at)
    return None


@symptom("state_dict_aliased", "Keep copy.deepcopy(model.state_dict()).")
def state_dict_aliased(facts: Facts) -> Sign | None:
    for load in (each for each in facts.loads if each.aliased_since is not None and each.aliased_since < each.at.step):
        text = f"The state that was taken before step {load.aliased_since} is the live weights, and no copy of them."
        return Sign(f"{text} Loading it restores nothing.", load.at)
    return None


def _bare(name: str) -> str:
    return name.lower().replace("_", "")


@symptom("adapter_target_unmatched", "Take the names from model.named_modules().")
def adapter_target_unmatched(facts: Facts) -> Sign | None:
    """People list the targets of several architectures on purpose, so only a near miss counts."""
    if adapters := facts.adapters:
        names = {_bare(name): name for name in adapters.unadapted_names}
        for target in adapters.unmatched_targets:
            for near in map(names.__getitem__, difflib.get_close_matches(_bare(target), names, 1, _MISSPELT)):
                at = Moment(adapters.met.step, "", [near])
                return Sign(f"The adapter's target {target} matches no layer, and {near} has no adapter.", at)
    return None
