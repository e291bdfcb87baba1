# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds the locks that two signing threads share, in the kernel and in the C library alike."""

import ctypes
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from support.cryptoki import INSTALLED
from support.paths import BUILD
from support.tokens import STORE
from support.tracing import TRACING, mount_tracing

SIGNATURES = 20

# Each takes its lock's address first.
KERNEL_LOCKS = """_raw_spin_lock _raw_spin_lock_bh _raw_spin_lock_irq _raw_spin_lock_irqsave
    _raw_read_lock mutex_lock mutex_lock_killable mutex_lock_interruptible
    down_read down_read_killable down_write down_write_killable""".split()
USER_LOCKS = ["pthread_mutex_lock", "pthread_rwlock_rdlock", "pthread_rwlock_wrlock"]

# The processor tells the threads apart. The third flag marks an interrupt.
EVENT = re.compile(r" \[00(\d)\] \S\S[^hHs]\S* .*: (\w+): .* lock=(\w+)")


def _in_libc(function: str) -> str:
    """The file and the offset that a probe needs."""
    address = ctypes.cast(getattr(ctypes.CDLL("libc.so.6"), function), ctypes.c_void_p).value or 0
    for row in map(str.split, Path("/proc/self/maps").read_text().splitlines()):
        start, end = (int(bound, 16) for bound in row[0].split("-"))
        if start <= address < end:
            return f"{row[5]}:{address - start + int(row[2], 16):#x}"
    raise LookupError(function)


def _add_event(line: str) -> None:
    """Truncating this file would remove everybody's probes."""
    events = os.open(TRACING / "dynamic_events", os.O_WRONLY)
    try:
        os.write(events, line.encode())
    finally:
        os.close(events)


@contextmanager
def tracing() -> Iterator[None]:
    mount_tracing()
    for function in KERNEL_LOCKS:
        _add_event(f"p:locks/kernel {function} lock=%di")
    for function in USER_LOCKS:
        _add_event(f"p:locks/user {_in_libc(function)} lock=%di")
    (TRACING / "events/locks/filter").write_text('comm ~ "signer-*"')
    (TRACING / "events/locks/enable").write_text("1")
    try:
        yield
    finally:
        (TRACING / "events/locks/enable").write_text("0")
        _add_event("-:locks/")


def shared(label: str, mechanism: int, *extra: str) -> set[str]:
    """Where both threads take one lock for most signatures: in "kernel" or "user" space.

    The scheduler and the allocators take a lock now and then, on any path.
    """
    (TRACING / "trace").write_text("")
    signers = BUILD / "tests/pkcs11/signers"
    # The guest's root lies over 9p, where every path walk takes a lock at each step.
    with TemporaryDirectory(dir="/run") as root:
        shutil.copytree(STORE, root + str(STORE), symlinks=True)
        command = [str(signers), INSTALLED, root, label, str(mechanism), str(SIGNATURES), *extra]
        subprocess.run(command, check=True)
    taken = Counter(EVENT.findall((TRACING / "trace").read_text()))
    print("Locks most taken, by processor:", taken.most_common(8))
    return {
        place
        for _, place, lock in taken
        if all(taken[thread, place, lock] > SIGNATURES * 3 // 4 for thread in "01")
    }
