"""A witness is an ordinary training run that checks nothing, and reports what a user would see of it.

None shares code with a law. What is drawn at random is left out, since another draw is no bug.
"""

import functools
import json

import torch
from torch import nn


class Observed(Exception):
    """The runner passes on the text of an error, and no result."""


def witness(run):
    @functools.wraps(run)
    def reporting():
        torch.manual_seed(0)
        raise Observed(json.dumps(numbers(run())))

    return reporting


def numbers(value):
    if isinstance(value, nn.Module):
        return numbers(list(value.parameters()))
    if isinstance(value, torch.Tensor):
        flat = value.detach().double().flatten()
        return [flat.numel(), float(flat.norm()), float((flat - wave(flat.numel()).double()).norm()), float(flat.sum())]
    if isinstance(value, dict):
        return [[str(key), numbers(value[key])] for key in sorted(value)]
    return [numbers(each) for each in value] if isinstance(value, list | tuple) else value


def wave(*shape, phase=0.0):
    """Numbers that look random, and are not."""
    return (torch.arange(torch.Size(shape).numel()) ** 2 * 0.37 + phase).sin().view(shape)


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(4, 6), nn.LayerNorm(6), nn.Tanh(), nn.Linear(6, 2))


def rows(count):
    """Each is its number, its input and its target."""
    return list(zip(range(count), wave(count, 4), wave(count, 2, phase=1.0), strict=True))


def small_llama(head="LlamaForCausalLM", **options):
    import transformers

    torch.manual_seed(0)
    sizes = {"vocab_size": 40, "hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2}
    config = transformers.LlamaConfig(**sizes, num_hidden_layers=2, pad_token_id=0, initializer_range=0.2, **options)
    return getattr(transformers, head)(config)


def sentences(count):
    return [[4 + (7 * row + place**2) % 35 for place in range(4 + row % 5)] for row in range(count)]
