# SPDX-License-Identifier: GPL-2.0-or-later
"""The blocks of our modules that this thread runs, after `tests/vm/run --coverage`."""

import ctypes
import fcntl
import mmap
from contextlib import ExitStack
from pathlib import Path

from support.ncr_ioctl import libc

DEVICE = Path("/sys/kernel/debug/kcov")
INIT_TRACE, ENABLE, DISABLE = 0x80086301, 0x6364, 0x6365
ENTRIES = 1 << 15


def _map(fd: int, stack: ExitStack) -> memoryview:
    """Python's mmap refuses a file whose size is 0."""
    size, access = 8 * ENTRIES, mmap.PROT_READ | mmap.PROT_WRITE
    libc.mmap.restype = ctypes.c_void_p
    start = libc.mmap(None, size, access, mmap.MAP_SHARED, fd, None)
    assert start != ctypes.c_void_p(-1).value
    stack.callback(libc.munmap, ctypes.c_void_p(start), size)
    return memoryview((ctypes.c_char * size).from_address(start)).cast("B").cast("Q")


class Coverage:
    """On another kernel it sees nothing."""

    def __init__(self, stack: ExitStack) -> None:
        self.seen: set[int] = set()
        self.trace = memoryview(bytearray(8)).cast("Q")
        if DEVICE.exists():
            file = stack.enter_context(DEVICE.open("r+b", buffering=0))
            fcntl.ioctl(file, INIT_TRACE, ENTRIES)
            self.trace = _map(file.fileno(), stack)
            fcntl.ioctl(file, ENABLE, 0)
            stack.callback(fcntl.ioctl, file, DISABLE, 0)

    def has_grown(self) -> bool:
        """Since the last call."""
        before = len(self.seen)
        self.seen.update(self.trace[1 : 1 + self.trace[0]])
        self.trace[0] = 0
        return len(self.seen) > before
