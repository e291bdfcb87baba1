# SPDX-License-Identifier: GPL-2.0-or-later
"""What differs between x86-64 and arm64, for the machine that this runs on."""

import platform
from pathlib import Path

ON_ARM64 = platform.machine() == "aarch64"
TRIPLET = f"{platform.machine()}-linux-gnu"
LIBDIR = Path("/usr/lib", TRIPLET)
LOADER = LIBDIR / ("ld-linux-aarch64.so.1" if ON_ARM64 else "ld-linux-x86-64.so.2")

# System calls that are older than the common numbering.
SYS_BPF, SYS_CLONE, SYS_KEYCTL, SYS_USERFAULTFD = (
    (280, 220, 219, 282) if ON_ARM64 else (321, 56, 250, 323)
)
