"""Two summaries estimate the distance of their tensors, whatever those look like."""

import json
import subprocess

import pytest
from sides import Sides

from torchrepro.compare import recorder
from torchrepro.compare.tolerance import distance

PAIRS = """
import json, random, sys, torch
sys.path.insert(0, sys.argv[1])
from summaries import summary
random.seed(0), torch.manual_seed(0)
for _ in range(400):
    old = torch.randn(random.choice([1, 5, 64, 1024, 1025, 4096, 300_000])) + random.choice([0, 3])
    change = torch.zeros_like(old)
    change[random.choice([slice(None), slice(None, None, 1024), random.randrange(len(old))])] = 0.5
    new = random.choice([old + change, old.flip(0), old * 1.01, old.roll(1024), old.clone()])
    print(json.dumps([summary(old), summary(new), float((new - old).double().norm())]))
"""


@pytest.mark.torch
def test_the_distance_of_two_summaries_is_about_that_of_the_tensors(scratch):
    command = [Sides(scratch, "2023-04").python, "-c", PAIRS, recorder.__path__[0]]
    pairs = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    assert all(distance(old, new) == 0 for old, new, true in pairs if not true)
    ratios = sorted(distance(old, new) / true for old, new, true in pairs if true)
    assert (ratios[len(ratios) // 10] > 0.3, ratios[-1] < 4, 0.8 < ratios[len(ratios) // 2] < 1.2) == (True,) * 3
