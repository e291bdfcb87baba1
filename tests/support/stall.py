# SPDX-License-Identifier: GPL-2.0-or-later
"""Stops a system call where it touches the caller's memory, with whatever locks it holds."""

import ctypes
import fcntl
import mmap
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from support.processor import SYS_USERFAULTFD

UFFDIO_API, UFFDIO_REGISTER = 0xC018AA3F, 0xC020AA00


@contextmanager
def stalling_page() -> Iterator[tuple[object, Callable[[], object]]]:
    """A page that stops its users until the end, and a function that waits for one to come."""
    page = ctypes.c_char.from_buffer(mmap.mmap(-1, mmap.PAGESIZE, flags=mmap.MAP_PRIVATE))
    missing_pages = struct.pack("4Q", ctypes.addressof(page), mmap.PAGESIZE, 1, 0)
    with open(ctypes.CDLL(None).syscall(SYS_USERFAULTFD, 0), "rb", buffering=0) as faults:
        fcntl.ioctl(faults, UFFDIO_API, struct.pack("3Q", 0xAA, 0, 0))
        fcntl.ioctl(faults, UFFDIO_REGISTER, missing_pages)
        yield ctypes.byref(page), lambda: faults.read(32)
