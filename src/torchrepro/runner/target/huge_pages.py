"""Put this process's heap into huge pages. A fork then copies, and an exit frees, far fewer page tables."""

from __future__ import annotations

import contextlib
import ctypes

_HUGE_PAGE = 2**21
_MADV_COLLAPSE = 25
"""From Linux 6.1. An older kernel refuses it, which only costs speed."""


def use_huge_pages() -> None:
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        for addresses, mode, _, _, _, *name in map(bytes.split, maps.readlines()):
            if mode == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = (int(each, 16) // _HUGE_PAGE for each in addresses.split(b"-"))
                for page in range(start + 1, end):  # One at a time, since a call stops at the first that is unused.
                    madvise(page * _HUGE_PAGE, _HUGE_PAGE, _MADV_COLLAPSE)
