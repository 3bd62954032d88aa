"""A data set looks for *.jpg in a folder of *.JPG files, and a DataLoader is to shuffle it.

It has found nothing, so the sampler raises. The check is that an epoch holds every file.
"""

from pathlib import Path

from torch.utils.data import DataLoader

from fixtures.checks import check_equal

FILES = ["a.JPG", "b.JPG", "c.JPG"]


def broken():
    _check_epoch(DataLoader(_find(".jpg"), shuffle=True))  # <- The mistake: no file ends like this.


def no_shuffle():
    _check_epoch(DataLoader(_find(".jpg"), shuffle=False))


def find_the_files():
    _check_epoch(DataLoader(_find(".JPG"), shuffle=True))


def _find(suffix):
    Path("images").mkdir()
    for name in FILES:
        Path("images", name).touch()
    return [path.name for path in Path("images").iterdir() if path.suffix == suffix]


def _check_epoch(loader):
    check_equal(sorted(name for names in loader for name in names), like=lambda: FILES, name="samples")
