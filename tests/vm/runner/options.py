# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line."""

import argparse
import math
import os
import stat
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from .kernels import KERNELS, NATIVE, Architecture

TIMED_OUT = 124
FAILED = 125

DESCRIPTION = """\
Builds what is stale, boots the test guest, and runs COMMAND there as root in the current
directory. The guest sees the host's files, with the product installed; its writes are dropped."""

EPILOG = f"""\
The exit status is COMMAND's, or {TIMED_OUT} after the timeout, or {FAILED} if the guest could not
run it or the guest's kernel reported a fault. NCR_KVM=1 uses KVM instead of emulation,
NCR_ONE_CORE=1 emulates both processors on one core, NCR_DEBUG=1 stands for --debug, and NCR_KERNEL
for --kernel."""


class RunError(Exception):
    """The guest cannot be started. The text says why."""


@dataclass(frozen=True)
class Options:
    command: list[str]
    kernel: str
    icount: bool
    ram_file: Path | None
    out: Path | None
    disk: Path | None
    tpm: bool
    link: int | None
    timeout: float
    cpu: str | None
    append: list[str]
    debug: bool
    coverage: bool
    kvm: bool
    one_core: bool

    @property
    def architecture(self) -> Architecture:
        return KERNELS[self.kernel]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(FAILED, f"{self.prog}: {message}\n")


def seconds(text: str) -> float:
    value = float(text)
    if not (math.isfinite(value) and 0 < value < 2**31):
        raise ValueError(text)
    return value


def path(text: str) -> Path:
    if not text:
        raise ValueError(text)
    return Path(text).resolve()


def descriptor(text: str) -> int:
    try:
        if stat.S_ISSOCK(os.fstat(int(text)).st_mode):
            return int(text)
    except (OSError, ValueError, OverflowError):
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not the number of an open socket")


def parse() -> Options:
    parser = Parser(
        prog="tests/vm/run",
        usage="%(prog)s [OPTION...] COMMAND [ARG...]",
        description=DESCRIPTION,
        epilog=EPILOG,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--kernel", default=os.environ.get("NCR_KERNEL") or "stock", help=", ".join(KERNELS))
    add("--icount", action="store_true", help="one CPU, and the clock counts instructions")
    add("--ram-file", type=path, metavar="FILE", help="the guest's memory is FILE (overwritten)")
    add("--out", type=path, metavar="DIR", help="DIR is writable, and kept")
    add("--disk", type=path, metavar="FILE", help="/dev/vda is FILE, and is kept")
    add("--tpm", action="store_true", help="the guest has a TPM 2.0")
    add("--link", type=descriptor, metavar="FD", help="an Ethernet card, wired to that socket")
    add("--timeout", type=seconds, default=3600, metavar="SECONDS", help="default: an hour")
    add("--cpu", metavar="MODEL", help="QEMU's CPU model; default: max, or neoverse-n1")
    add("--append", action="append", default=[], metavar="ARG", help="a kernel parameter")
    add("--debug", action="store_true", help="boot the kernel with KASAN, lockdep and kmemleak")
    add("--coverage", action="store_true", help="--debug, with our modules built for KCOV")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)

    arguments = parser.parse_args()
    if arguments.command[:1] == ["--"]:
        del arguments.command[0]
    if not arguments.command:
        parser.error("name a command to run in the guest")
    arguments.debug |= arguments.coverage or os.environ.get("NCR_DEBUG") == "1"
    if arguments.kernel not in KERNELS:
        parser.error(f"there is no kernel {arguments.kernel!r}; choose from {', '.join(KERNELS)}")
    if arguments.debug and arguments.kernel != "stock":
        parser.error("the debug kernel is a build of the stock one; leave out --kernel")
    if arguments.kernel == NATIVE.name:
        arguments.kernel = "stock"
    native = KERNELS[arguments.kernel] == NATIVE
    kvm = os.environ.get("NCR_KVM") == "1" and native and not arguments.icount
    return Options(**vars(arguments), kvm=kvm, one_core=os.environ.get("NCR_ONE_CORE") == "1")
