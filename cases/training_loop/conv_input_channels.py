"""Grey images of one channel go into a convolution that was built for three.

The layer raises. The check compares the outputs with its formula, for images whose three colours are equal.
"""

import torch
from torch import nn

from fixtures.checks import check_values
from fixtures.toys import noise

GREY = noise(8, 1, 6, 6)


def broken():
    _convolve(GREY)  # <- The mistake: dimension 1 has one channel, and the layer takes three.


def match_channels():
    _convolve(GREY.expand(-1, 3, -1, -1))


def _convolve(images):
    torch.manual_seed(0)
    layer = nn.Conv2d(3, 2, kernel_size=1, bias=False)
    check_values(layer(images), like=lambda: GREY * layer.weight.sum(1).view(1, 2, 1, 1), name="outputs")
