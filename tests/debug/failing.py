# SPDX-License-Identifier: GPL-2.0-or-later
"""Fails allocations, and copies to or from user memory, that one of our modules has asked for."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import ClassVar

DEBUGFS = Path("/sys/kernel/debug")
SLAB = DEBUGFS / "failslab"
# tmpfs reports an inode that it cannot allocate as a full disk.
CLEAN = {errno.ENOMEM, errno.EFAULT, errno.ENOSPC}


def _code_of(function: str) -> tuple[int, int]:
    with open("/proc/kallsyms") as symbols:
        start = next(line for line in symbols if line.endswith(f" {function}\n"))
        return int(start[:16], 16), int(next(symbols)[:16], 16)


def _set_slab(**settings: int) -> None:
    for name, value in settings.items():
        (SLAB / name).write_text(str(value))


def aim() -> None:
    """The three modules are loaded one after another, so one range of addresses covers them."""
    rows = map(str.split, Path("/proc/modules").read_text().splitlines())
    spans = [(int(row[5], 16), int(row[1])) for row in rows if row[0] in ("ncr", "zia", "netauth")]
    kmemleak = _code_of("__alloc_object")
    settings = {
        "reject-start": hex(kmemleak[0]),
        "reject-end": hex(kmemleak[1]),
        "require-start": hex(min(spans)[0]),
        "require-end": hex(sum(max(spans))),
        "stacktrace-depth": "32",
        "ignore-gfp-wait": "N",
        "ignore-gfp-highmem": "N",
        "min-order": "0",
        "verbose": "0",
    }
    for kind in ("failslab", "fail_page_alloc", "fail_usercopy"):
        for name, value in settings.items():
            if (path := DEBUGFS / kind / name).exists():
                path.write_text(value)


class Turn:
    """One attempt. In `with turn:` one allocation of this thread fails, and the error is kept."""

    def __init__(self, number: int, clean: set[int]) -> None:
        self.number, self.clean = number, clean
        self.error: OSError | None = None
        self.reached = False

    def arm(self) -> None:
        self.fd = os.open("/proc/thread-self/fail-nth", os.O_RDWR)
        os.write(self.fd, b"%d" % self.number)

    def disarm(self) -> bool:
        left = int(os.pread(self.fd, 32, 0))
        os.write(self.fd, b"0")
        os.close(self.fd)
        return not left

    def __enter__(self) -> None:
        self.arm()

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        self.reached = self.disarm()
        if isinstance(error, OSError) and self.reached and error.errno in self.clean:
            self.error = error
            return True
        if error:
            error.add_note(f"with allocation {self.number} failing")
        return False


class SharedTurn(Turn):
    """Counts the slab allocations of every thread, the kernel's own included."""

    counted: ClassVar[int] = 0  # failslab's count, which can be neither read nor reset

    def arm(self) -> None:
        interval = SharedTurn.counted + self.number
        SharedTurn.counted = interval if interval > 1 else 0
        _set_slab(interval=interval, times=1, probability=100)

    def disarm(self) -> bool:
        def has_failed() -> bool:
            return int((SLAB / "times").read_text(), 0) == 0

        reached = has_failed()
        while not has_failed():
            with suppress(OSError):
                os.close(os.open("/dev/ncr", os.O_RDWR))
        _set_slab(probability=0)
        return reached


@contextmanager
def no_memory() -> Iterator[None]:
    """Fails every slab allocation, of every thread."""
    _set_slab(interval=1, times=-1, probability=100)
    try:
        yield
    finally:
        _set_slab(probability=0)


def turns(*also: int, kind: Callable[[int, set[int]], Turn] = Turn) -> Iterator[Turn]:
    """Fails the first allocation, then the second, and so on until the work needs no more."""
    errors = 0
    for number in count(1):
        yield (turn := kind(number, CLEAN | set(also)))
        errors += bool(turn.error)
        if not turn.reached:
            break
    print(f"{number - 1} turns, {errors} errors")
    assert errors, "nothing was made to fail"
