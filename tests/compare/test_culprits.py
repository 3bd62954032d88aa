"""`compare --bisect` and the Action, with real uv and torch, against a local index of made-up libraries."""

import os
import subprocess
import sys

import pytest
import yaml
from sides import Sides

from torchrepro.corpus.cases import BUILT_IN

pytestmark = pytest.mark.torch
TRAIN = """
import torch, lossy, ratey
torch.manual_seed(0)
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), ratey.rate)
for _ in range(2):
    (model(torch.ones(2)).sum() * lossy.scale).backward()
    optimizer.step()
"""


@pytest.fixture
def project(scratch):
    """Its libraries are on the index, and its torch comes by PYTHONPATH, so that no step has to install one."""
    cache = scratch.variables["TORCHREPRO_CACHE"]
    sides = Sides(scratch, "2024-12" if sys.version_info[:2] == (3, 11) else "latest")
    [packages] = sides.python.parents[1].glob("lib/*/site-packages")
    scratch.variables |= {"TORCHREPRO_CACHE": cache, "TORCH_PYTHON": packages.parent.name[6:]}
    sides.write("train.sh", f"PYTHONPATH={packages} python train.py")
    return sides


def publish(index, sides):
    for number in range(1, 5):
        index.publish("lossy", f"{number}.0", f"2020-0{number}-01", f"scale = {4 if number >= 2 else 1}")
        index.publish("ratey", f"{number}.0", f"2020-0{number}-15", f"rate = {0.2 if number >= 4 else 0.1}")
    sides.write("train.py", TRAIN)
    return [f"lossy=={number}.0\nratey=={number}.0\n" for number in (1, 4)]


def test_two_differences_have_two_culprits(project, index):
    for name, pins in zip(("old.txt", "new.txt"), publish(index, project), strict=True):
        project.write(name, pins)
    options = ["--bisect", "--repeat", 1, "--python-version", project.scratch.variables["TORCH_PYTHON"]]
    done = project.compare("sh", "train.sh", old="old.txt", new="new.txt", options=options)
    changes = [[(c["package"], c["before"], c["after"]) for c in each["changes"]] for each in done.differences]
    assert done.found == [("loss", 0), ("optimizer", 0)]
    assert changes == [[("lossy", "1.0", "2.0")], [("ratey", "3.0", "4.0")]]
    assert "since ratey 4.0 (not in 3.0)" in done.stderr


@pytest.mark.thorough
def test_the_actions_step_compares_the_pins_with_those_of_the_base(project, index, tmp_path):
    old, new = publish(index, project)
    project.write("pins.txt", old)
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["add", "pins.txt"], ["commit", "-qm", "Pin"]):
        subprocess.run([*git, *words], cwd=project.root, check=True)
    project.write("pins.txt", new)
    (tmp_path / "torchrepro").symlink_to(os.path.dirname(os.path.dirname(sys.executable)))
    (summary := tmp_path / "summary").touch()
    step = yaml.safe_load((BUILT_IN / ".github/actions/compare/action.yml").read_text())["runs"]["steps"][-1]
    options = f"--steps 1 --python-version {project.scratch.variables['TORCH_PYTHON']}"
    given = {"BASE": "HEAD", "PINS": "pins.txt", "OPTIONS": options, "COMMAND": "cd . && sh train.sh"}
    assert given.keys() == step["env"].keys()
    variables = project.scratch.variables | given | {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=project.root, env=variables)
    assert done.returncode == 1
    assert "| 0 | optimizer | The learning rate is 0.2 where it was 0.1. |" in summary.read_text()
    assert "### torchrepro upgrade: No line was found to break" in summary.read_text()
