# SPDX-License-Identifier: GPL-2.0-or-later
"""Just enough of io_uring to run one request at a time."""

import ctypes
import mmap
import os
import struct

from netauth_world import syscall

NOP, CONNECT, RECV = 0, 16, 27
_SETUP, _ENTER, _REGISTER = 425, 426, 427


class Ring:
    def __init__(self) -> None:
        params = ctypes.create_string_buffer(120)
        self.fd = syscall(_SETUP, 1, params)
        self.sq_tail = struct.unpack_from("I", params, 44)[0]
        self.cq_head, *_, self.cqes = struct.unpack_from("6I", params, 80)
        self.rings = mmap.mmap(self.fd, 4096)
        self.entries = mmap.mmap(self.fd, 64, offset=0x10000000)
        self.count = 0

    def close(self) -> None:
        self.rings.close()
        self.entries.close()
        os.close(self.fd)

    def personality(self) -> int:
        return syscall(_REGISTER, self.fd, 9, 0, 0)

    def run(
        self, op: int, fd: int = 0, data: int = 0, size: int = 0, offset: int = 0, who: int = 0
    ) -> int:
        self.entries[:] = struct.pack("<B3xiQQI14xH20x", op, fd, offset, data, size, who)
        struct.pack_into("I", self.rings, self.sq_tail, self.count + 1)
        syscall(_ENTER, self.fd, 1, 1, 1, 0, 0)
        result: int = struct.unpack_from("i", self.rings, self.cqes + 16 * (self.count % 2) + 8)[0]
        self.count += 1
        struct.pack_into("I", self.rings, self.cq_head, self.count)
        return result
