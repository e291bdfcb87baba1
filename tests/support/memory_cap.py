# SPDX-License-Identifier: GPL-2.0-or-later
"""A memory cgroup in the guest, and what it is charged for."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from support.kernel_memory import slab_bytes

GROUPS = Path("/sys/fs/cgroup")


@contextmanager
def memory_cap(mib: int) -> Iterator[Path]:
    """All that this process allocates meanwhile counts. Beyond the cap it is killed."""
    group = GROUPS / "capped"
    (GROUPS / "cgroup.subtree_control").write_text("+memory")
    group.mkdir(exist_ok=True)
    (group / "memory.max").write_text(f"{mib}M")
    (group / "cgroup.procs").write_text("0")
    try:
        yield group
    finally:
        (GROUPS / "cgroup.procs").write_text("0")
        group.rmdir()


def charged_share(work: Callable[[], object]) -> float:
    """Of the kernel's objects that the work leaves, the part that its cgroup pays for."""
    before = slab_bytes()
    with memory_cap(128) as group:
        work()
        grown = slab_bytes() - before
        charged = int(re.findall(r"^slab (\d+)", (group / "memory.stat").read_text(), re.M)[0])
    print(f"{charged} of {grown} bytes were charged")
    if grown < 1 << 20:
        raise AssertionError("that is too little to tell from noise")
    return charged / grown
