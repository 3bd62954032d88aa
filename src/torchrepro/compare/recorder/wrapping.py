"""Wrap one of torch's functions so that neither torch.compile, TorchScript nor a fault of ours changes what it does."""

from __future__ import annotations

import functools
import types
from typing import Any, Callable, Generator, Tuple

import torch

Observation = Generator[Any, Any, None]
"""It yields the arguments for the call and is sent the result, then may yield another result in a tuple.

One that yields nothing leaves the call alone.
"""
Observer = Callable[[Tuple[Any, ...], Any, bool], Observation]
"""Given the arguments, the keywords, and whether compiled code makes the call."""

_HAS_STACK = hasattr(torch._C, "_len_torch_dispatch_stack")
_wrapper_code: list[types.CodeType] = []


def wrap(owner: Any, name: str, observer: Observer, on_fault: Callable[[], None], *, is_traced: bool) -> None:
    """With `is_traced`, the compiler looks through the wrapper, and we miss the call. Otherwise it breaks its graph."""
    original = getattr(owner, name)
    is_compiling = getattr(
        getattr(torch, "compiler", None), "is_compiling", getattr(torch._utils, "is_compiling", bool)
    )
    dynamo = getattr(torch._C, "_dynamo", None)
    set_compiler = dynamo.eval_frame.set_eval_frame if dynamo else lambda _: None
    is_faking = _is_faking  # The wrapper has other globals than ours.

    def advance(observation: Observation, value: Any) -> Any:
        try:
            return observation.send(value)
        except StopIteration:
            return None
        except Exception:
            on_fault()
            return None

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if is_traced and is_compiling():
            return original(*args, **kwargs)
        compiler = set_compiler(None)
        try:
            observation = observer(args, kwargs, compiler is not None or is_faking())
            args, kwargs = advance(observation, None) or (args, kwargs)
            set_compiler(compiler)
            try:
                result = original(*args, **kwargs)
            except BaseException:
                set_compiler(None)
                observation.close()
                raise
            set_compiler(None)
            return (advance(observation, result) or (result,))[0]
        finally:
            set_compiler(compiler)

    # TorchScript reads the original's source, and looks its names up in the globals of what it was given.
    namespace = getattr(original, "__globals__", globals())
    final: Any = types.FunctionType(wrapper.__code__, namespace, name, None, wrapper.__closure__)
    functools.update_wrapper(final, original)
    final._is_recorded = True
    if not is_traced:
        final._torchdynamo_disable = True
    _wrapper_code[:] = [wrapper.__code__]
    setattr(owner, name, final)


def _is_faking() -> bool:
    """torch 2.0 runs real modules on fake tensors as it compiles, and has no other way to say so."""
    modes = map(torch._C._get_dispatch_stack_at, range(torch._C._len_torch_dispatch_stack())) if _HAS_STACK else ()
    return any(type(mode).__name__ == "FakeTensorMode" for mode in modes)


def hide_from_compiler(eval_frame: Any) -> None:
    """Where a graph breaks, the compiler must not try to compile the wrapper as if it were the user's code."""
    eval_frame.skip_code(*_wrapper_code)
