"""Each test has a process of its own, since the heap stays as it was arranged."""

import platform
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="The gaps are those of glibc's malloc.")

REUSED = """
import ctypes, sys
from torchrepro.runner.target import heap
libc = ctypes.CDLL(None)
libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
gaps = set([libc.malloc(2000) for _ in range(2000)][::2])
for address in gaps:
    libc.free(address)
if sys.argv[1] == "filled":
    heap.fill_gaps()
heap.use_huge_pages()
print(sum(libc.malloc(2000) in gaps for _ in range(1000)))
"""


def test_once_the_gaps_are_filled_no_later_allocation_lands_in_one():
    reused = [int(subprocess.check_output([sys.executable, "-c", REUSED, how])) for how in ("left", "filled")]
    assert reused[0] > 500
    assert reused[1] == 0
