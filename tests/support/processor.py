# SPDX-License-Identifier: GPL-2.0-or-later
"""What differs between x86-64 and arm64, for the machine that this runs on."""

import platform
from pathlib import Path

ON_ARM64 = platform.machine() == "aarch64"
TRIPLET = f"{platform.machine()}-linux-gnu"
LIBDIR = Path("/usr/lib", TRIPLET)
LOADER = LIBDIR / ("ld-linux-aarch64.so.1" if ON_ARM64 else "ld-linux-x86-64.so.2")


def _number(x86_64: int, arm64: int) -> int:
    return arm64 if ON_ARM64 else x86_64


# System calls that are older than the common numbering.
SYS_BPF = _number(321, 280)
SYS_CLONE = _number(56, 220)
SYS_FSETXATTR = _number(190, 7)
SYS_FSYNC = _number(74, 82)
SYS_FTRUNCATE = _number(77, 46)
SYS_GETPPID = _number(110, 173)
SYS_IOCTL = _number(16, 29)
SYS_KEYCTL = _number(250, 219)
SYS_MKDIRAT = _number(258, 34)
SYS_MKNODAT = _number(259, 33)
SYS_OPENAT = _number(257, 56)
SYS_READ = _number(0, 63)
SYS_RENAMEAT = _number(264, 38)
SYS_RENAMEAT2 = _number(316, 276)
SYS_SETRESUID = _number(117, 147)
SYS_SYMLINKAT = _number(266, 36)
SYS_USERFAULTFD = _number(323, 282)
SYS_WRITE = _number(1, 64)
