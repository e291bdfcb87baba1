# SPDX-License-Identifier: GPL-2.0-or-later
"""The blocks of our modules that this thread runs, after `tests/vm/run --coverage`."""

import fcntl
import mmap
from contextlib import ExitStack
from pathlib import Path

DEVICE = Path("/sys/kernel/debug/kcov")
INIT_TRACE, ENABLE, DISABLE = 0x80086301, 0x6364, 0x6365
ENTRIES = 1 << 15


class Coverage:
    """On another kernel it sees nothing."""

    def __init__(self, stack: ExitStack) -> None:
        self.seen: set[int] = set()
        self.trace = memoryview(bytearray(8)).cast("Q")
        if DEVICE.exists():
            file = stack.enter_context(DEVICE.open("r+b", buffering=0))
            fcntl.ioctl(file, INIT_TRACE, ENTRIES)
            self.trace = memoryview(mmap.mmap(file.fileno(), 8 * ENTRIES)).cast("Q")
            fcntl.ioctl(file, ENABLE, 0)
            stack.callback(fcntl.ioctl, file, DISABLE, 0)

    def has_grown(self) -> bool:
        """Since the last call."""
        before = len(self.seen)
        self.seen.update(self.trace[1 : 1 + self.trace[0]])
        self.trace[0] = 0
        return len(self.seen) > before
