# SPDX-License-Identifier: GPL-2.0-or-later
"""How much memory the guest's kernel is using."""

import re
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


def large_bytes() -> int:
    """What is too large for a slab: vmalloc(), but for tasks' stacks, and kmalloc()'s own pages."""
    Path("/proc/sys/vm/stat_refresh").write_text("1")
    counters = dict(map(str.split, Path("/proc/vmstat").read_text().splitlines()))
    pages = int(counters["nr_slab_reclaimable"]) + int(counters["nr_slab_unreclaimable"])
    for row in map(str.split, Path("/proc/slabinfo").read_text().splitlines()[2:]):
        pages -= int(row[5]) * int(row[-2])
    for area in Path("/proc/vmallocinfo").read_text().splitlines():
        if (size := re.search(r" pages=(\d+) vmalloc", area)) and " copy_process+" not in area:
            pages += int(size[1])
    return pages << 12


def page_cache_bytes() -> int:
    rows = map(str.split, Path("/proc/meminfo").read_text().splitlines())
    return sum(int(kib) << 10 for name, kib, *_ in rows if name in ("Buffers:", "Cached:"))
