"""Arrange this process's heap so that its forks cost less."""

from __future__ import annotations

import contextlib
import ctypes

_HUGE_PAGE = 2**21
_MADV_COLLAPSE = 25
"""From Linux 6.1. An older kernel refuses it, which only costs speed."""
_MOST_BYTES_OF_ONE_SIZE = 2**22
"""This ends the filling under an allocator that never moves the program break."""


def fill_gaps() -> None:
    """Take the free chunks of `malloc`. They lie scattered, and a fork would copy a page for each one that it used."""
    libc = ctypes.CDLL(None)
    libc.sbrk.restype = ctypes.c_void_p
    for chunk in (2**power for power in range(16, 4, -1)):
        end = libc.sbrk(0)
        for _ in range(_MOST_BYTES_OF_ONE_SIZE // chunk):
            libc.malloc(chunk - 8)  # Its header has the rest.
            if libc.sbrk(0) != end:  # The heap had to grow, so no gap of this size is left.
                break


def use_huge_pages() -> None:
    """A fork then copies, and an exit frees, far fewer page tables."""
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        for addresses, mode, _, _, _, *name in map(bytes.split, maps.readlines()):
            if mode == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = (int(each, 16) // _HUGE_PAGE for each in addresses.split(b"-"))
                for page in range(start + 1, end):  # One at a time, since a call stops at the first that is unused.
                    madvise(page * _HUGE_PAGE, _HUGE_PAGE, _MADV_COLLAPSE)
