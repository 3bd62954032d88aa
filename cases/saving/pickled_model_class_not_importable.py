"""A whole model is saved with torch.save, and loaded by a program that cannot import the module of its class.

The file holds only the name of that class, so torch.load raises. The check compares the loaded weight with the saved.
"""

import importlib
import sys
from pathlib import Path

import torch
from torch import nn

from fixtures.checks import check_values
from fixtures.toys import noise

SOURCE = "import torch\n\nclass Net(torch.nn.Linear):\n    pass\n"


def broken():
    _save_in_another_project(lambda model: model)
    _check(torch.load("saved.pt", weights_only=False))  # <- The mistake: this has to import networks.py.


def make_it_importable():
    _save_in_another_project(lambda model: model)
    sys.path.insert(0, "project")
    _check(torch.load("saved.pt", weights_only=False))


def save_state_dict():
    _save_in_another_project(lambda model: model.state_dict())
    model = nn.Linear(4, 4)
    model.load_state_dict(torch.load("saved.pt"))
    _check(model)


def _save_in_another_project(part_to_save):
    Path("project").mkdir()
    Path("project/networks.py").write_text(SOURCE)
    sys.path.insert(0, "project")
    model = importlib.import_module("networks").Net(4, 4)
    model.weight.data = noise(4, 4)
    torch.save(part_to_save(model), "saved.pt")
    sys.path.remove("project")  # From here on, this is the program that loads.
    del sys.modules["networks"]


def _check(model):
    check_values(model.weight, like=lambda: noise(4, 4), name="weights")
