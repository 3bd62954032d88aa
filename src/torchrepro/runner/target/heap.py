"""Arrange this process's heap so that its forks cost less."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import time

_HUGE_PAGE = 2**21
_MADV_COLLAPSE = 25
"""From Linux 6.1. An older kernel refuses it, which only costs speed."""
_PASSES = 10
"""While a fork is exiting, the kernel refuses to move the pages that it shared."""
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
    madvise = ctypes.CDLL(None, use_errno=True).madvise
    madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]

    def is_refused_for_now(address: int) -> bool:
        """One page at a time, since a call stops at the first that is unused."""
        return bool(madvise(address, _HUGE_PAGE, _MADV_COLLAPSE)) and ctypes.get_errno() == errno.EAGAIN

    pages = _huge_pages_of_heap()
    for _ in range(_PASSES):
        pages = list(filter(is_refused_for_now, pages))
        if not pages:
            break
        time.sleep(0.02)


def _huge_pages_of_heap() -> list[int]:
    pages: list[int] = []
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        for addresses, mode, _, _, _, *name in map(bytes.split, maps):
            if mode == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = (int(each, 16) for each in addresses.split(b"-"))
                pages += range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE)
    return pages
