"""A model's weights are cast to bfloat16, and its input stays float32.

The first layer raises. The check compares the outputs with those in float32, within the rounding of bfloat16.
"""

import torch

from fixtures.checks import check_values
from fixtures.toys import batch, two_linears


def broken():
    model, x = two_linears().to(torch.bfloat16), batch()[0]
    _check(model(x))  # <- The mistake: x is float32.


def cast_the_input():
    model, x = two_linears().to(torch.bfloat16), batch()[0]
    _check(model(x.to(torch.bfloat16)))


def autocast():
    model, x = two_linears().to(torch.bfloat16), batch()[0]
    with torch.autocast("cpu", dtype=torch.bfloat16):
        outputs = model(x)
    _check(outputs)


def _check(outputs):
    check_values(outputs.float(), like=lambda: two_linears()(batch()[0]), tolerance=0.02, name="outputs")
