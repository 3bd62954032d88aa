"""Note what each call of `load_state_dict` has to load."""

from __future__ import annotations

import weakref
from typing import Any

from .facts import Facts, Load
from .places import is_called_by_user, now
from .tensors import dense

_KEYS_SHOWN, _MOST_LOADS = 3, 64


class StateDicts:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._loads: weakref.WeakKeyDictionary[Any, Load] = weakref.WeakKeyDictionary()
        self._taken: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        """The last step at which the user took each model's state."""

    def note_taken(self, model: Any) -> None:
        self._taken[model] = len(self._facts.steps)

    def note_load(self, model: Any, state: Any, result: Any, *, was_aliased: bool) -> bool:
        """Whether it is worth noting. A later load that works makes up for an earlier one."""
        given, unexpected = list(map(str, state)), getattr(result, "unexpected_keys", ())
        wanted, matched = list(getattr(result, "missing_keys", ())), len(state) - len(unexpected)
        earlier = self._loads.get(model)
        if matched and given[0] not in self._facts.loaded_states[-_MOST_LOADS:] and is_called_by_user():
            self._facts.loaded_states.append(given[0])
        if earlier and (earlier.matched or matched):
            if matched and not earlier.matched:
                self._facts.loads[:] = [each for each in self._facts.loads if each is not earlier]
            elif not was_aliased:
                return False  # One shard of several may have nothing for this model.
        load = Load(now(self._facts, type(model).__name__), given[:_KEYS_SHOWN], wanted[:_KEYS_SHOWN], matched, None)
        load.aliased_since = self._taken.get(model) if was_aliased else None
        self._loads[model] = load
        is_futile = not matched and wanted and (given or is_called_by_user())
        if (is_futile or was_aliased) and len(self._facts.loads) < _MOST_LOADS:
            self._facts.loads.append(load)
        return bool(is_futile or was_aliased or earlier)


def is_live_state(model: Any, state: Any) -> bool:
    """Whether every parameter would be copied onto itself."""
    pairs = ((dense(weight), dense(state.get(name))) for name, weight in model.named_parameters())
    return len(state) > 0 and all(a is not None and b is not None and a.data_ptr() == b.data_ptr() for a, b in pairs)
