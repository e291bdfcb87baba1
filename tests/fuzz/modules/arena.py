# SPDX-License-Identifier: GPL-2.0-or-later
"""Memory for the kernel to write to, far from all else, so that a mutated address harms nothing."""

import ctypes
import mmap
from contextlib import ExitStack

START, SIZE = 0x2A5B_6C7D_0000, 1 << 17
END = START + SIZE
MAP_FIXED_NOREPLACE = 0x100000


def map_arena(stack: ExitStack) -> None:
    libc, start = ctypes.CDLL(None), ctypes.c_void_p(START)
    libc.mmap.restype = ctypes.c_void_p
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_FIXED_NOREPLACE
    assert libc.mmap(start, SIZE, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, None) == START
    stack.callback(libc.munmap, start, SIZE)
