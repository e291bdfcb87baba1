# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernels that the guest can boot, and the processors that they run on."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    name: str  # Debian's.
    qemu: tuple[str, ...]
    cpu: str
    console: str
    tpm: str


AMD64 = Architecture(
    "amd64", ("qemu-system-x86_64", "-machine", "q35,sata=off,smbus=off"), "max", "ttyS0", "tpm-tis"
)
# QEMU's "max" has pointer authentication and SVE, which it emulates very slowly.
ARM64 = Architecture(
    "arm64",
    ("qemu-system-aarch64", "-machine", "virt,gic-version=max"),
    "neoverse-n1",
    "ttyAMA0",
    "tpm-tis-device",
)
NATIVE = ARM64 if platform.machine() == "aarch64" else AMD64

KERNELS = {
    "stock": NATIVE,
    "cloud": NATIVE,
    "latest": NATIVE,
    "rt": NATIVE,
    "arm64": ARM64,
    "arm64-16k": ARM64,
}
