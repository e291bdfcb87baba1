# SPDX-License-Identifier: GPL-2.0-or-later
"""zia at ten times the usual size, and the kernel's memory for an open or a cached file."""

import os
import resource
from collections.abc import Callable

from support.figures import Comparison, Growth, emit
from support.kernel_memory import page_cache_bytes, slab_bytes
from systems import Ext4, Fscrypt, Zia, on_new_disk
from work import BLOCK, MIB, cold, cost_of

OPEN_FILES, SMALL = 1000, 1024

# For what grows and an operation: the instructions in all of them, and the memory that they took.
Readings = dict[tuple[str, str], tuple[float, float | None]]


def memory() -> int:
    return slab_bytes() + page_cache_bytes()


def large_directory(zia: Zia, files: int) -> Readings:
    what = "Files in a directory"
    made = cost_of(zia.path, "files", files)
    zia.forget()
    before = slab_bytes()
    scanned = cold(cost_of(zia.path, "scan", files), BLOCK)
    return {
        (what, "make a file"): (made.instructions, None),
        (what, "list and stat a file, cold"): (scanned.instructions, slab_bytes() - before),
    }


def small_files(system: Ext4, files: int) -> Readings:
    """What stays when each has been read and closed."""
    cost_of(system.path, "files", files, SMALL, may_idle=True)
    system.forget()
    before = memory()
    read = cold(cost_of(system.path, "scan", files, SMALL), files * BLOCK)
    return {("Cached files of 1 KiB", "read a file, cold"): (read.instructions, memory() - before)}


def bytes_per_cached_file(system: Ext4) -> float:
    with on_new_disk(system):
        [(_, used)] = small_files(system, OPEN_FILES).values()
    return (used or 0) / OPEN_FILES


def large_file(zia: Zia, blocks: int) -> Readings:
    what, size = "4 KiB blocks in a file", blocks * BLOCK
    written = cost_of(zia.path, "write", blocks)
    zia.forget()
    before = memory()
    read = cold(cost_of(zia.path, "read", blocks), size)
    cached = memory() - before

    os.sync()
    if zia.status()["plaintext_bytes"] != size:
        raise AssertionError("the file is not cached before the departure")
    secured = cost_of(zia.path, "depart", zia.token, may_idle=True)
    if zia.status()["plaintext_bytes"] or zia.session().flags:
        raise AssertionError("the departure has not been secured")
    zia.wait_for_token()
    return {
        (what, "write a block"): (written.instructions, None),
        (what, "read a block, cold"): (read.instructions, cached),
        ("4 KiB pages cached at a departure", "secure a page"): (secured.instructions, None),
    }


def grow(measure: Callable[[Zia, int], Readings], usual: int) -> None:
    sizes, readings, zia = (usual, 10 * usual), [], Zia()
    for size in sizes:
        with on_new_disk(zia):
            readings.append(measure(zia, size))
    for names in readings[0]:
        (cost, used), (large_cost, large_used) = (each[names] for each in readings)
        in_use = (used, large_used) if used and large_used else None
        emit(Growth(*names, sizes, (cost / sizes[0], large_cost / sizes[1]), in_use))


def bytes_per_open_file(system: Ext4) -> float:
    """With its inodes and names, and, since a byte has been read, with its cipher."""
    with on_new_disk(system) as folder:
        cost_of(folder, "files", OPEN_FILES, 1, may_idle=True)
        system.forget()
        before = slab_bytes()
        opened = [os.open(f"{folder}/file-{n}", os.O_RDONLY) for n in range(OPEN_FILES)]
        if any(os.read(fd, 1) != b"x" for fd in opened):
            raise AssertionError(f"a file on {system.name} has the wrong contents")
        used = slab_bytes() - before
        for fd in opened:
            os.close(fd)
    return used / OPEN_FILES


def main() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * OPEN_FILES, 2 * OPEN_FILES))
    slab_bytes()  # The first reading itself fills caches.
    peers = {system.name: bytes_per_open_file(system) for system in (Ext4(), Fscrypt())}
    ours = bytes_per_open_file(Zia())
    emit(Comparison("Kernel memory per open file", ours, peers, unit="bytes"))
    peers = {system.name: bytes_per_cached_file(system) for system in (Ext4(), Fscrypt())}
    ours = bytes_per_cached_file(Zia())
    emit(Comparison("Memory per cached file of 1 KiB", ours, peers, unit="bytes"))
    grow(small_files, 1000)
    grow(large_directory, 1000)
    grow(large_file, 32 * MIB // BLOCK)


if __name__ == "__main__":
    main()
