# SPDX-License-Identifier: GPL-2.0-or-later
"""Just enough of io_uring to run a few requests at a time."""

import ctypes
import mmap
import os
import struct

from support.ncr_ioctl import libc

NOP, CONNECT, READ, WRITE, RECV, SPLICE = 0, 16, 22, 23, 27, 30
MKDIRAT, FSETXATTR, FTRUNCATE = 37, 41, 55
_SETUP, _ENTER, _REGISTER = 425, 426, 427
_SIZE, _NO_SQARRAY = 8, 1 << 16


def _syscall(*arguments: object) -> int:
    result: int = libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


class Ring:
    def __init__(self) -> None:
        params = ctypes.create_string_buffer(struct.pack("8xI", _NO_SQARRAY), 120)
        self.fd = _syscall(_SETUP, _SIZE, params)
        self.sq_tail = struct.unpack_from("I", params, 44)[0]
        self.cq_head, self.cq_tail, *_, self.cqes = struct.unpack_from("6I", params, 80)
        self.rings = mmap.mmap(self.fd, 4096)
        self.entries = mmap.mmap(self.fd, 64 * _SIZE, offset=0x10000000)
        self.submitted = self.reaped = 0

    def close(self) -> None:
        self.rings.close()
        self.entries.close()
        os.close(self.fd)

    def personality(self) -> int:
        return _syscall(_REGISTER, self.fd, 9, 0, 0)

    def submit(
        self, op: int, fd: int = 0, data: int = 0, size: int = 0, offset: int = 0, **more: int
    ) -> None:
        """MORE may have `who`, a personality, and `source`, the descriptor to splice from."""
        fields = op, fd, offset, data, size, self.submitted, more.get("who", 0)
        place = 64 * (self.submitted % _SIZE)
        struct.pack_into("<B3xiqQI4xQ2xHi16x", self.entries, place, *fields, more.get("source", 0))
        self.submitted += 1
        struct.pack_into("I", self.rings, self.sq_tail, self.submitted)
        _syscall(_ENTER, self.fd, 1, 0, 0, 0, 0)

    def results(self) -> list[int]:
        """Of all that has been submitted since the last call, in that order."""
        while struct.unpack_from("I", self.rings, self.cq_tail)[0] != self.submitted:
            libc.syscall(_ENTER, self.fd, 0, self.submitted - self.reaped, 1, None, None)
        places = (self.cqes + 16 * (n % (2 * _SIZE)) for n in range(self.reaped, self.submitted))
        done = sorted(struct.unpack_from("Qi", self.rings, place) for place in places)
        self.reaped = self.submitted
        struct.pack_into("I", self.rings, self.cq_head, self.reaped)
        return [result for _, result in done]

    def run(self, *request: int, **more: int) -> int:
        self.submit(*request, **more)
        return self.results()[0]
