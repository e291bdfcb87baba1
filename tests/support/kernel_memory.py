# SPDX-License-Identifier: GPL-2.0-or-later
"""How much memory the guest's kernel is using."""

import time
from pathlib import Path


def slab_bytes() -> int:
    """The live objects of every cache. Only a difference of two readings means anything."""
    time.sleep(0.5)  # For what is freed after a grace period.
    # Free objects count as live for as long as a processor keeps their slab.
    for cache in Path("/sys/kernel/slab").iterdir():
        if not cache.is_symlink():
            (cache / "shrink").write_text("1")
    rows = map(str.split, Path("/proc/slabinfo").read_text().splitlines()[2:])
    return sum(int(live) * int(size) for _, live, _, size, *_ in rows)


def page_cache_bytes() -> int:
    rows = map(str.split, Path("/proc/meminfo").read_text().splitlines())
    return sum(int(kib) << 10 for name, kib, *_ in rows if name in ("Buffers:", "Cached:"))
